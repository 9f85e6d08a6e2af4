#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>

namespace warpscope::test {

/// A folder that goes when this does.
class ScratchFolder {
public:
    std::filesystem::path path() const { return folder_.path().toStdU16String(); }

    std::filesystem::path write(const std::string& name, std::string_view bytes) const {
        std::filesystem::create_directories((path() / name).parent_path());
        std::ofstream(path() / name, std::ios::binary) << bytes;
        return path() / name;
    }

private:
    QTemporaryDir folder_;
};

} // namespace warpscope::test
