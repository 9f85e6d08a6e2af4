warpscope_add_layer(views . model app_platform Qt6::Widgets Qt6::Charts Qt6::Svg)
warpscope_use_qt(views)
warpscope_precompile(views <QtWidgets>)

target_link_libraries(views PRIVATE PkgConfig::cgif PkgConfig::imagequant)
qt_add_resources(views player PREFIX /player BASE export/player
    FILES export/player/player.html export/player/player.css export/player/player.js)

if(WARPSCOPE_FONTS_BUILT_IN)
    foreach(font Inter-Regular.otf Inter-Medium.otf Inter-SemiBold.otf Inter-Bold.otf
            JetBrainsMono-Regular.ttf JetBrainsMono-SemiBold.ttf JetBrainsMono-Bold.ttf)
        find_file(FONT_${font} ${font} REQUIRED NO_CMAKE_FIND_ROOT_PATH
            PATHS /usr/share/fonts/opentype/inter /usr/share/fonts/truetype/jetbrains-mono)
        set_source_files_properties(${FONT_${font}} PROPERTIES QT_RESOURCE_ALIAS ${font})
        list(APPEND fonts ${FONT_${font}})
    endforeach()
    qt_add_resources(views fonts PREFIX /built-in-fonts FILES ${fonts} OPTIONS --no-compress)
endif()
