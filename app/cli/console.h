#pragma once

// Results go to standard output, and diagnostics and progress to standard error.

#include "model/report/text_table.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// Colour and width, if standard output is a terminal.
TextStyle outputStyle();
/// Throws WriteError.
void printResult(std::string_view text);
/// One line on standard error, such as "Wrote out.svg".
void printRemark(std::string_view line);
void printDiagnostics(const Diagnostics& diagnostics, const Scenario& scenario);
/// Prints the run's diagnostics, and returns its exit status.
int printDiagnostics(const Run& run);

/// On a terminal, draws a bar once a job has taken a moment. Printing anything erases it.
void showProgress(double fraction);
void eraseProgress();

} // namespace warpscope
