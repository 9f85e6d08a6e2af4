#include "app/crossing/crossing.h"

#include "app/crossing/by_meaning.h"
#include "model/memory/request_detail.h"
#include "model/simulation/recording/launch_timeline.h"

#include <sstream>

namespace warpscope {
namespace {

template <typename Value>
std::string bytesOfValue(const Value& value) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive archive(stream);
    archive(value);
    return std::move(stream).str();
}

template <typename Value>
Value valueOfBytes(std::string bytes) {
    std::istringstream stream(std::move(bytes));
    cereal::BinaryInputArchive archive(stream);
    return crossing::taken<Value>(archive);
}

} // namespace

std::string bytesOfTask(const Task& task) {
    return bytesOfValue(task);
}

Task taskOfBytes(std::string bytes) {
    return valueOfBytes<Task>(std::move(bytes));
}

std::string bytesOfOutput(const TaskOutput& output) {
    return bytesOfValue(output);
}

TaskOutput outputOfBytes(std::string bytes) {
    return valueOfBytes<TaskOutput>(std::move(bytes));
}

} // namespace warpscope
