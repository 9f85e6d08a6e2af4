# What `cmake --install` puts beside the programs, and the Debian package that CPack makes of it.
# The scripts in packaging/ make the other packages.

if(WIN32)
    set(WARPSCOPE_WINDOWS_RESOURCES ${PROJECT_BINARY_DIR}/generated/warpscope.rc)
    configure_file(packaging/windows/warpscope.rc.in ${WARPSCOPE_WINDOWS_RESOURCES} @ONLY)
    foreach(program warpscope warpscope-qt warpscope-nvrtc)
        target_sources(${program} PRIVATE ${WARPSCOPE_WINDOWS_RESOURCES})
    endforeach()
    # It opens no console of its own, and joins the one of warpscope.exe to print.
    set_target_properties(warpscope-qt PROPERTIES WIN32_EXECUTABLE ON qt_no_entrypoint "${MINGW}")
endif()

install(FILES resources/warpscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/icons/warpscope.svg
    DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES resources/warpscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES resources/completion/warpscope.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME warpscope)
# The lessons are built in. These copies are for the command line and for editing.
install(DIRECTORY samples DESTINATION ${CMAKE_INSTALL_DATADIR}/warpscope)
install(FILES build/packages/web/offline.html DESTINATION ${CMAKE_INSTALL_DATADIR}/warpscope/web OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The warpscope project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "Type an index expression or open a kernel or a trace, and watch each request
pass through the coalescer, the shared-memory banks, L1, L2 and DRAM of any
NVIDIA generation. It needs no GPU, and exports diagrams and animations.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No linker sees these: Qt loads its platform plugins and the icons' SVG reader at run time. That
# reader has a package of its own after Debian 12.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6, fonts-inter, fonts-jetbrains-mono")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, nvidia-cuda-toolkit")
include(CPack)
