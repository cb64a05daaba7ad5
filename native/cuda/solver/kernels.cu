// Chooses the solver's kernels by the size of a block.
#include "cuda/solver/launch.cuh"

namespace slipway::cuda {
namespace {

// Offsets within a block row are 32-bit, and three vectors must fit in shared memory.
constexpr int kMaxSize = 1536;

template <class T>
void launchLevels(Pass pass, const Dispatch& dispatch, const Context& context) {
  const auto levels = solver::readLevels<T>(dispatch, pass);
  const Level<T>& level = levels[0];
  if (pass == Pass::factor && level.size <= kMaxSmallFactor) return launchSmallFactor(levels, context);
  if (pass != Pass::factor && level.size <= kMaxSmallSubstitution)
    return launchSmallSubstitution(pass, levels, context);
  if (levels.size() > 1 || level.size > kMaxSize) fail(dispatch.operation + " was given blocks that are too large.");
  if (pass != Pass::factor) return launchLargeSubstitution(pass, level, context);
  if (!launchMediumFactor(level, context)) launchLargeFactor(level, context);
}

template <Pass pass>
void kernel(const Dispatch& dispatch, const Context& context) {
  const bool wide = dispatch.outputs.at(0).dtype == DType::float64;
  (wide ? launchLevels<double> : launchLevels<float>)(pass, dispatch, context);
}

}  // namespace

SLIPWAY_CUDA_KERNEL(solverFactor, kernel<Pass::factor>)
SLIPWAY_CUDA_KERNEL(solverForward, kernel<Pass::forward>)
SLIPWAY_CUDA_KERNEL(solverBackward, kernel<Pass::backward>)

}  // namespace slipway::cuda
