#pragma once

// The rules that cleaning.cpp applies. Each is in the file named above it.

#include "model/paste/page/page.h"

namespace warpscope::paste {

// fences.cpp
void keepFencedCode(Page& page);
/// Keeps the cells of a notebook that hold CUDA, and the files that a terminal session prints.
void keepCodeOfSession(Page& page);

// margins.cpp
void removeQuoteMarks(Page& page);
void removeLineNumbers(Page& page);
void removeDiffMarks(Page& page);

// markup.cpp
/// Blanks the escape codes with which a terminal colours text.
void removeColours(Page& page);
void decodeMarkup(Page& page);

// keywords.cpp
void restoreKeywords(Page& page);

// ptx_listing.cpp
/// Returns whether the text is PTX, and blanks what surrounds it. Beside a CUDA kernel, PTX is only
/// an illustration, and is blanked itself.
bool keepPtx(Page& page);
bool looksLikeMachineCode(Page& page);

// languages.cpp
bool isPython(Page& page);
/// The error for text that is in another language, if it is.
std::optional<InputError> refusalOfLanguage(Page& page);
void noteHip(Page& page);

// prose.cpp
void removeProse(Page& page);

// omissions.cpp
void passOverOmissions(Page& page);
void closeBraces(Page& page);

// semicolons.cpp
void addSemicolons(Page& page);

// duplicates.cpp
void numberDuplicates(Page& page);

} // namespace warpscope::paste
