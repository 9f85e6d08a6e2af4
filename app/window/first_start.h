#pragma once

class QSettings;

namespace warpscope {

class NoticeBar;
class ScenarioDocument;

/// The K40 has every toggle, and each line is changed by one: 32 KB of local memory are read twice,
/// which fits the larger L1 only. Without the barrier, each warp would read its part twice at once.
inline constexpr const char* kFirstExample = R"(// With 48 KB of L1, turn 1 hits.
for (int k = 0; k < 2; ++k) {
    LocalArray[threadIdx.x];
    __syncthreads();
}

// 64-bit banks end this conflict.
__shared__ double tile[32][33];
tile[lane][0];

// -dlcm=ca fetches whole lines.
float* a;
a[32 * threadIdx.x];
//@ arch sm_35
//@ block 256
)";

/// A few steps beside the first example, until the user has finished or dismissed them once. They
/// go away when another text is opened.
void guideFirstStart(NoticeBar& bar, const ScenarioDocument& document, QSettings& settings);

} // namespace warpscope
