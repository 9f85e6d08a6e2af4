warpscope_add_layer(views . model_analysis Qt6::Widgets Qt6::Charts Qt6::Svg)
warpscope_use_qt(views)
warpscope_precompile(views <QtWidgets>)
