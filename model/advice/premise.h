#pragma once

#include "model/gpu/occupancy.h"

#include <functional>
#include <string>

namespace warpscope::advice {

/// What must be true of a launch for an edit to keep its results. The default is nothing: the edit
/// is right by its construction, for every block, grid and argument.
struct Premise {
    /// Completes "It holds only if ...". An edit on trial that has none is offered only when
    /// proven.
    std::string condition;
    /// Decides the part of the condition that a launch's shape settles.
    std::function<bool(const LaunchShape&)> holdsFor;
    /// Only running every launch whole, with nothing assumed, can show that it holds.
    bool onTrial = false;
    /// The trial means nothing unless the launch stores something.
    bool needsResults = false;
    /// It is about pointers or the size of shared memory, which a grid and a block do not tell.
    bool needsArguments = false;

    static Premise onShape(std::string condition, std::function<bool(const LaunchShape&)> holds) {
        return {std::move(condition), std::move(holds)};
    }
    static Premise byResults(std::string condition = {}) {
        return {.condition = std::move(condition), .onTrial = true, .needsResults = true};
    }
    /// A launch that breaks it stops with a misaligned address.
    static Premise onAlignment(std::string condition) {
        return {.condition = std::move(condition), .onTrial = true, .needsArguments = true};
    }

    bool none() const { return !holdsFor && !onTrial; }
    /// Adds a part that only comparing results can show.
    void addTrial(const std::string& more) {
        condition += (condition.empty() ? "" : " and ") + more;
        onTrial = needsResults = true;
    }
};

} // namespace warpscope::advice
