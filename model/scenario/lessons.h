#pragma once

#include "model/scenario/scenario.h"

namespace warpscope {

/// One of the scenario files in samples/, which are built into the program.
struct Lesson {
    int number = 0;       ///< In the suggested order, from 1.
    std::string fileName; ///< "03-stride.cu"
    std::string chapter;  ///< "Coalescing"
    std::string title;
    std::string note;
    std::string question; ///< To predict before playing.
    std::string text;

    Scenario scenario() const { return {text, fileName, {}, {}}; }
};

/// In the suggested order. The lessons of a chapter are adjacent.
const std::vector<Lesson>& lessons();
/// By file name, with or without its number and ".cu". Null if there is none.
const Lesson* findLesson(std::string_view name);

} // namespace warpscope
