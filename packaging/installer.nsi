; A per-user installer. build.py defines VERSION, BUNDLE, REMOVALS, ICON and INSTALLER.
; Silent: setup.exe /S [/DESKTOP] [/D=folder]

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
; The dictionary is large enough to see that the two programs are nearly the same file.
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Grainfit"
!define STUDY_CLASS "Grainfit.Study"

Name "Grainfit"
BrandingText "Grainfit ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Grainfit"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Grainfit"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "Grainfit setup"
VIAddVersionKey "LegalCopyright" "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}\Contrib\Graphics\Wizard\nsis3-metro.bmp"
!define MUI_WELCOMEPAGE_TEXT "This installs Grainfit ${VERSION} for you alone. It needs no administrator rights and no internet.$\n$\nAn older version is replaced. Your studies and settings stay as they are."
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "$INSTDIR\Grainfit.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your studies, reports and settings stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be opened for writing. It is never closed for the user, who may have unsaved work.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Grainfit is running. Save your work and close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RequireClosed FOLDER
  !insertmacro WaitUntilClosed "${FOLDER}\Grainfit.exe"
  !insertmacro WaitUntilClosed "${FOLDER}\grainfit-cli.exe"
!macroend

Section "Grainfit"
  SectionIn RO
  ; The older version stays until the new folder is known to be usable.
  CreateDirectory "$INSTDIR"
  ClearErrors
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    MessageBox MB_ICONEXCLAMATION "You may not write to $INSTDIR. Run the setup again, and choose a folder of your own." /SD IDOK
    SetErrorLevel 2
    Quit
  ${EndIf}
  Delete $0

  !insertmacro RequireClosed $INSTDIR
  ReadRegStr $1 HKCU "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\Uninstall.exe"
    !insertmacro RequireClosed $1
    DetailPrint "Removing the older version"
    ExecWait '"$1\Uninstall.exe" /S _?=$1'
    Delete "$1\Uninstall.exe"
    RMDir $1
  ${EndIf}

  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  File /r "${BUNDLE}\*"
  CreateShortcut "$SMPROGRAMS\Grainfit.lnk" "$INSTDIR\Grainfit.exe"

  WriteRegStr HKCU "Software\Classes\.grainfit" "" "${STUDY_CLASS}"
  WriteRegStr HKCU "Software\Classes\${STUDY_CLASS}" "" "Grainfit study"
  WriteRegStr HKCU "Software\Classes\${STUDY_CLASS}\DefaultIcon" "" "$INSTDIR\Grainfit.exe,0"
  WriteRegStr HKCU "Software\Classes\${STUDY_CLASS}\shell\open\command" "" '"$INSTDIR\Grainfit.exe" "%1"'
  ${RefreshShellIcons}

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Grainfit"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\Grainfit.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Section /o "Desktop shortcut" DESKTOP_SECTION
  CreateShortcut "$DESKTOP\Grainfit.lnk" "$INSTDIR\Grainfit.exe"
SectionEnd

Function .onInit
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/DESKTOP" $1
  ${IfNot} ${Errors}
  ${OrIf} ${FileExists} "$DESKTOP\Grainfit.lnk"
    !insertmacro SelectSection ${DESKTOP_SECTION}
  ${EndIf}
FunctionEnd

Section "Uninstall"
  !insertmacro RequireClosed $INSTDIR
  !include "${REMOVALS}"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Grainfit.lnk"
  Delete "$DESKTOP\Grainfit.lnk"

  ReadRegStr $0 HKCU "Software\Classes\.grainfit" ""
  ${If} $0 == "${STUDY_CLASS}"
    DeleteRegKey HKCU "Software\Classes\.grainfit"
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\${STUDY_CLASS}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  ${RefreshShellIcons}
SectionEnd
