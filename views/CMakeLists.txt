warpscope_add_layer(views . model app_platform Qt6::Widgets Qt6::Charts Qt6::Svg)
warpscope_use_qt(views)
warpscope_precompile(views <QtWidgets>)

target_link_libraries(views PRIVATE PkgConfig::cgif PkgConfig::imagequant)
qt_add_resources(views player PREFIX /player BASE export/player
    FILES export/player/player.html export/player/player.css export/player/player.js)
