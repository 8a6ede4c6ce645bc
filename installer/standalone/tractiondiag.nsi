; The per-user installer. nsis.py passes the definitions.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS all
SetCompressor /SOLID lzma
SetCompressorDictSize 32 ; large enough to see that the two programs hold the same modules

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\TractionDiag"
!define PROGRAM "$INSTDIR\tractiondiag.exe"
!define UNINSTALLER "$INSTDIR\uninstall-tractiondiag.exe"
!define OLDEST_BUILD 17763 ; Windows 10 1809, the oldest that Qt 6 runs on
!define EXIT_TOO_OLD 3
!define EXIT_RUNNING 4
!define EXIT_NOT_WRITABLE 5

Name "TractionDiag"
BrandingText "TractionDiag ${VERSION}"
OutFile "${TARGET}"
InstallDir "$LOCALAPPDATA\Programs\TractionDiag"
InstallDirRegKey HKCU "${KEY}" "InstallLocation"
AllowSkipFiles off

VIProductVersion "${FOUR_NUMBERS}"
VIAddVersionKey /LANG=0 "ProductName" "TractionDiag"
VIAddVersionKey /LANG=0 "ProductVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "FileDescription" "TractionDiag installer"
VIAddVersionKey /LANG=0 "FileVersion" "${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_LANGDLL_ALLLANGUAGES
!define MUI_LANGDLL_WINDOWTITLE "TractionDiag"
!define MUI_LANGDLL_INFO "请选择语言 / Choose a language"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(RecordsStay)"

!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!insertmacro MUI_RESERVEFILE_LANGDLL

!macro Text name english chinese
    LangString ${name} ${LANG_ENGLISH} "${english}"
    LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Text DesktopShortcut "Desktop shortcut" "桌面快捷方式"
!insertmacro Text RecordsStay "TractionDiag will be removed. Your records and settings stay on this computer." \
    "即将卸载 TractionDiag。您的记录和设置仍将保留在本机。"
!insertmacro Text Running "TractionDiag is running. Close it, then try again." "TractionDiag 正在运行。请关闭后重试。"
!insertmacro Text NotWritable "You may not write to $INSTDIR. Choose another folder." \
    "没有写入 $INSTDIR 的权限。请选择其他文件夹。"

; Windows lets nobody write to a program while it runs.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDCANCEL`
            SetErrorLevel ${EXIT_RUNNING}
            Quit
        ${EndIf}
    ${Loop}
!macroend

Section "TractionDiag"
    SectionIn RO
    CreateDirectory "$INSTDIR"
    ClearErrors
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        MessageBox MB_ICONSTOP "$(NotWritable)" /SD IDOK
        SetErrorLevel ${EXIT_NOT_WRITABLE}
        Quit
    ${EndIf}
    Delete $0
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\tractiondiag-cli.exe"

    ; The version before knows its own files. A library left over from it could be loaded by mistake.
    ${If} ${FileExists} "${UNINSTALLER}"
        ExecWait '"${UNINSTALLER}" /S _?=$INSTDIR'
    ${EndIf}

    SetOutPath "$INSTDIR"
    WriteUninstaller "${UNINSTALLER}"
    File /r "${FILES}"
    CreateShortcut "$SMPROGRAMS\TractionDiag.lnk" "${PROGRAM}"

    WriteRegStr HKCU "${KEY}" "DisplayName" "TractionDiag"
    WriteRegStr HKCU "${KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${KEY}" "DisplayIcon" "${PROGRAM}"
    WriteRegStr HKCU "${KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${KEY}" "InstallerLanguage" "$LANGUAGE"
    WriteRegStr HKCU "${KEY}" "UninstallString" '"${UNINSTALLER}"'
    WriteRegStr HKCU "${KEY}" "QuietUninstallString" '"${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${KEY}" "EstimatedSize" ${SIZE_KB}
    WriteRegDWORD HKCU "${KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${KEY}" "NoRepair" 1
SectionEnd

Section /o "$(DesktopShortcut)" DESKTOP_SECTION
    CreateShortcut "$DESKTOP\TractionDiag.lnk" "${PROGRAM}"
SectionEnd

Function .onInit
    ${IfNot} ${AtLeastBuild} ${OLDEST_BUILD}
        ; In both languages, since none has been chosen yet.
        MessageBox MB_ICONSTOP "TractionDiag 需要 64 位 Windows 10（1809 版）或更高版本，本机的 Windows 版本过低。$\n$\n\
            TractionDiag needs 64-bit Windows 10 (version 1809) or later. This computer's Windows is too old." /SD IDOK
        SetErrorLevel ${EXIT_TOO_OLD}
        Quit
    ${EndIf}
    !insertmacro MUI_LANGDLL_DISPLAY

    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 "/DESKTOP" $1
    ${IfNot} ${Errors}
    ${OrIf} ${FileExists} "$DESKTOP\TractionDiag.lnk"
        !insertmacro SelectSection ${DESKTOP_SECTION}
    ${EndIf}
FunctionEnd

Function un.onInit
    ReadRegStr $0 HKCU "${KEY}" "InstallerLanguage"
    ${If} $0 != ""
        StrCpy $LANGUAGE $0
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\tractiondiag-cli.exe"
    !include "${REMOVAL}"
    Delete "${UNINSTALLER}"
    SetOutPath "$TEMP"
    RMDir "$INSTDIR"

    ; The shortcuts and the entry belong to the copy that was installed last, which may be in another folder.
    ReadRegStr $0 HKCU "${KEY}" "InstallLocation"
    ${If} $0 == $INSTDIR
        Delete "$SMPROGRAMS\TractionDiag.lnk"
        Delete "$DESKTOP\TractionDiag.lnk"
        DeleteRegKey HKCU "${KEY}"
    ${EndIf}
SectionEnd
