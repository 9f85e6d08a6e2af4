#pragma once

// What kind of trace a file holds follows from its content alone.

#include "model/trace/csv_reader.h"

namespace warpscope {

enum class TraceFormat { AccelSim, KernelList, MemTrace, NativeCsv, AddressList, ProfilerCsv };

/// Nothing for code, or any other text. Throws InputError if the file cannot be read.
std::optional<TraceFormat> recogniseTrace(const InputFile& file, const Control& control = {});

// The marks of each format, which its reader looks for too.

bool isAccelSimLine(std::string_view line);
/// A record or a launch line.
bool isMemTraceLine(std::string_view line);
bool isNativeHeader(const CsvCells& cells);
/// 7 for the key "lane7".
std::optional<std::uint64_t> laneOfColumn(std::string_view key);
bool isProfilerHeader(const CsvCells& cells);
/// Whether a line of an Accel-Sim kernel list names a trace file.
bool namesKernelTrace(std::string_view line);
/// A line without the quotes, spaces and trailing separators that a spreadsheet may add.
std::string_view soleCellOf(std::string_view line);
/// Whether it was meant as an address, even if it is damaged.
bool resemblesAddress(std::string_view cell);

} // namespace warpscope
