name: Windows build

on:
  workflow_dispatch:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: choco install nsis --yes --no-progress
      - run: python packaging/build.py windows
      - name: Install silently, and run the self-test
        run: |
          Start-Process (Get-Item dist\*-setup.exe).FullName -ArgumentList /S -Wait
          & "$env:LOCALAPPDATA\Programs\Grainfit\grainfit-cli.exe" self-test
      - uses: actions/upload-artifact@v4
        with:
          name: Grainfit-windows
          path: dist/*

  campaigns:
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest tests/core/campaigns/test_session.py tests/core/campaigns/test_windows.py
