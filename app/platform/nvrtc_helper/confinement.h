#pragma once

#include <QByteArrayList>

namespace warpscope {

/// From now on these libraries, which are loaded, open no file outside these folders. The engine
/// has resolved every #include that it saw, but macros can build others.
void confine(const QByteArrayList& libraries, const QByteArrayList& folders);

} // namespace warpscope
