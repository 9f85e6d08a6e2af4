#pragma once

#include "model/base/atomic_file.h"

#include <QTemporaryDir>

namespace warpscope::test {

/// A folder that goes when this does.
class ScratchFolder {
public:
    std::filesystem::path path() const { return folder_.path().toStdU16String(); }

    std::filesystem::path write(const std::string& name, std::string_view bytes) const {
        writeFileAtomically(path() / name, bytes);
        return path() / name;
    }

private:
    QTemporaryDir folder_;
};

} // namespace warpscope::test
