; The installer, for one user, so that it needs no administrator. packaging/windows/build defines
; VERSION, STAGE, OUTPUT and REMOVE_FILES.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include FileFunc.nsh
!include MUI2.nsh
!include WinVer.nsh
!include WordFunc.nsh

!define WINDOW "$INSTDIR\warpscope-qt.exe"
!define CLASSES "Software\Classes"
!define FILE_TYPE "warpscope.file"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\warpscope"
!define FIRST_BUILD_WITH_UTF8 18362
!define CURRENT_USER -2147483647
!define ANY_STRING_UNEXPANDED 0x10000006
!define ERROR_FILE_NOT_FOUND 2
!define /math LONGEST_PATH ${NSIS_MAX_STRLEN} - 8

Name "warpscope"
BrandingText "warpscope ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\warpscope"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON warpscope.ico
!define MUI_UNICON warpscope.ico
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro ForEachEnding ACTION
    !insertmacro ${ACTION} .cu
    !insertmacro ${ACTION} .cuh
    !insertmacro ${ACTION} .ptx
    !insertmacro ${ACTION} .sass
    !insertmacro ${ACTION} .cubin
    !insertmacro ${ACTION} .trace
    !insertmacro ${ACTION} .traceg
!macroend

; This adds to "Open with", and takes no ending from the program that has it.
!macro Offer ENDING
    WriteRegStr HKCU "${CLASSES}\${ENDING}\OpenWithProgids" "${FILE_TYPE}" ""
!macroend

!macro ClaimIfFree ENDING
    ReadRegStr $0 HKCR "${ENDING}" ""
    ${If} $0 == ""
        WriteRegStr HKCU "${CLASSES}\${ENDING}" "" "${FILE_TYPE}"
    ${EndIf}
!macroend

!macro Withdraw ENDING
    ReadRegStr $0 HKCU "${CLASSES}\${ENDING}" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegValue HKCU "${CLASSES}\${ENDING}" ""
    ${EndIf}
    DeleteRegValue HKCU "${CLASSES}\${ENDING}\OpenWithProgids" "${FILE_TYPE}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${ENDING}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${ENDING}"
!macroend

; SIGN is + or -. NSIS reads a PATH that is too long for its strings as empty, and writing that back
; would destroy it. So Windows is asked for its size in bytes first.
!macro ChangePath SIGN
    System::Call 'advapi32::RegGetValueW(p ${CURRENT_USER}, w "Environment", w "Path", \
        i ${ANY_STRING_UNEXPANDED}, p 0, p 0, *i 0 r1) i .r3'
    StrLen $2 $INSTDIR
    IntOp $1 $1 / 2
    IntOp $1 $1 + $2
    ${If} $3 != 0
    ${AndIf} $3 != ${ERROR_FILE_NOT_FOUND}
    ${OrIf} $1 > ${LONGEST_PATH}
        !if ${SIGN} == +
            MessageBox MB_ICONINFORMATION \
                "Your PATH is too long to change safely. You can add $INSTDIR to it yourself." /SD IDOK
        !endif
    ${Else}
        ReadRegStr $0 HKCU Environment Path
        ${WordAdd} $0 ";" "${SIGN}$INSTDIR" $1
        ${If} $1 S!= $0
            WriteRegExpandStr HKCU Environment Path $1
            SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
        ${EndIf}
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} ${FIRST_BUILD_WITH_UTF8}
        MessageBox MB_ICONSTOP "warpscope needs Windows 10, version 1903, or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section "warpscope, with a Start menu entry"
    SectionIn RO
    ; An earlier version may have had other files.
    ReadRegStr $0 HKCU "${UNINSTALL_KEY}" InstallLocation
    ${If} $0 == $INSTDIR
        ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
    ${EndIf}

    SetOutPath $INSTDIR
    File /r "${STAGE}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    ; This is where the shortcut starts, and so where the first dialog offers to save.
    SetOutPath $DOCUMENTS
    CreateShortcut "$SMPROGRAMS\warpscope.lnk" "${WINDOW}"

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "warpscope"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section "Offer to open CUDA files and traces"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "GPU code or trace"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
    !insertmacro ForEachEnding Offer
    ; Never .cu, since a claim for this user would hide that of a Visual Studio installed later.
    !insertmacro ClaimIfFree .ptx
    !insertmacro ClaimIfFree .cubin
    !insertmacro ClaimIfFree .traceg
    ${RefreshShellIcons}
SectionEnd

Section "Put the warpscope command on the PATH"
    !insertmacro ChangePath +
SectionEnd

Section Uninstall
    !include "${REMOVE_FILES}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\warpscope.lnk"
    !insertmacro ForEachEnding Withdraw
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    ${RefreshShellIcons}
    !insertmacro ChangePath -
SectionEnd
