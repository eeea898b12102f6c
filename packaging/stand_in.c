/* Stands in for a solver under Wine, and is not shipped: stand-in.exe DECK DIARY.
   It starts a child that never ends, notes its x in DIARY\starts, waits while DIARY\hold exists, and prints 2 x. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, wchar_t **words) {
    if (count < 3) Sleep(INFINITE);

    double x;
    FILE *deck = _wfopen(words[1], L"r");
    if (!deck || fscanf(deck, "x = %lf", &x) != 1) return 3;

    wchar_t program[MAX_PATH], child[] = L"stand-in.exe";
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION started;
    GetModuleFileNameW(NULL, program, MAX_PATH);
    DWORD apart = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    if (!CreateProcessW(program, child, NULL, NULL, FALSE, apart, NULL, NULL, &start, &started)) return 4;

    if (!SetCurrentDirectoryW(words[2])) return 5;
    char line[40];
    DWORD written;
    HANDLE starts = CreateFileW(L"starts", FILE_APPEND_DATA, FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
    if (!WriteFile(starts, line, sprintf(line, "%.17g\n", x), &written, NULL)) return 6;

    printf("settling to 5 μm\n");
    fflush(stdout);
    while (GetFileAttributesW(L"hold") != INVALID_FILE_ATTRIBUTES) Sleep(50);
    printf("μ = %.17g\n", 2 * x);
    return 0;
}
