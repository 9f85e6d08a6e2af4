#pragma once

// Tasks and their outputs as bytes, to cross between a page and its workers, which share no memory.
// Both ends are the same program, so the bytes have no version and are never stored.

#include "app/tasks/tasks.h"

namespace warpscope {

std::string bytesOfTask(const Task& task);
Task taskOfBytes(std::string bytes);

std::string bytesOfOutput(const TaskOutput& output);
TaskOutput outputOfBytes(std::string bytes);

} // namespace warpscope
