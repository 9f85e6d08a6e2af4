#pragma once

// The compiler's line information names only a statement, so it cannot tell `a[i - 1]` from
// `a[i + 1]`. The built-in front end can. A few threads are followed through both translations, and
// each compiled access takes the place and text of the written one that has its addresses.

#include "model/ir/ir.h"

namespace warpscope::ptx {

/// Names the sites of the compiled kernels, which have one for each PTX instruction so far.
/// Also tells the end of a kernel from a return, where the source has none.
void nameSitesAsWritten(ir::Program& compiled, const ir::Program& written);

/// Lets the accesses that have one place, text and width share a site, and so a row.
void joinAlikeSites(ir::Program& compiled);

} // namespace warpscope::ptx
