// Lays rows of any dtypes and strides out for a row formula's loops.
#include "ops/helpers/cpu/loops/rowFormula.h"

#include <algorithm>
#include <utility>

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/params/rowFormula.h"
#include "ops/helpers/registry.h"
#include "ops/math/RowFormula.h"

namespace tandem::internal {
namespace {

// The tiles of all operands stay in the level 1 cache.
constexpr int64_t kTileElements = 1024;

class RowLoop {
 public:
  explicit RowLoop(const RowFormulaParams& params)
      : params_(params),
        plan_(params.plan),
        type_(computeTypeOf(params.type)),
        bytes_(rowOf(type_).size),
        kernel_(simdLoops<RowFormulaKernel>(params.formula, type_)),
        team_(plan_.length > 1 ? workOf(plan_.length * std::max<int64_t>(params.length, 1), kernel_.cost) : 0),
        memory_(team_.size(), plan_.operandCount, kTileElements) {}

  void run() { params_.length < math::rows::kPartials ? runShortRows() : runLongRows(); }

 private:
  int output() const { return kernel_.inputs; }
  int64_t lengthOf(int operand) const { return operand < output() || kernel_.writesRows ? params_.length : 1; }

  std::byte* rowAt(int operand, int64_t row) const {
    std::byte* first = plan_.data[operand];
    for (int axis = 0; axis + 1 < plan_.rank; row /= plan_.axes[axis++].extent)
      first += row % plan_.axes[axis].extent * plan_.axes[axis].stride[operand];
    return first + row * plan_.axes[std::max(plan_.rank - 1, 0)].stride[operand];
  }

  // A batch is some neighbouring rows along the plan's first axis.
  void runShortRows() {
    const int64_t extent = plan_.axes[0].extent;
    const int64_t most =
        kTileElements / std::max<int64_t>(params_.length, 1) / RowRun::kRowMultiple * RowRun::kRowMultiple;
    const int64_t batches = ceilDiv(extent, most);
    team_.parallelFor(plan_.length / extent * batches, [&](int64_t begin, int64_t end, int thread) {
      const TileSet tiles(memory_, thread);
      for (int64_t batch = begin; batch < end; ++batch) {
        const int64_t first = batch % batches * most;
        runBatch(tiles, batch / batches * extent + first, std::min(most, extent - first));
      }
    });
  }

  void runBatch(const TileSet& tiles, int64_t firstRow, int64_t rows) const {
    RowRun run{{}, nullptr, params_.length, roundUp(rows, RowRun::kRowMultiple)};
    const auto tileOf = [&](int operand) { return tiles.tile(operand, type_, {lengthOf(operand), run.rows}); };
    const auto byColumns = [&](int operand) {
      return Block{rowAt(operand, firstRow), plan_.type[operand], params_.columnStrides[operand],
                   plan_.axes[0].stride[operand]};
    };
    for (int input = 0; input < kernel_.inputs; ++input) {
      const Block tile = tileOf(input);
      run.in[input] = tile.data;
      if (run.length == 0) continue;
      tiles.copy(tile, type_, byColumns(input), {run.length, rows});
      // The spare lanes repeat the first row, so they take no slower path than it does.
      if (rows < run.rows) {
        tiles.copy({tile.data + rows * bytes_, type_, tile.rowStride, bytes_}, type_,
                   {tile.data, type_, tile.rowStride, 0}, {run.length, run.rows - rows});
      }
    }
    run.out = tileOf(output()).data;
    kernel_.runShortRows(run);
    tiles.copy(byColumns(output()), params_.type, tileOf(output()), {lengthOf(output()), rows});
  }

  bool isDirect(int operand) const {
    return plan_.type[operand] == type_ && (operand < output() || params_.type == type_) &&
           (lengthOf(operand) == 1 || params_.columnStrides[operand] == bytes_);
  }

  // A row that is strided or of another dtype goes through a copy.
  void runLongRows() {
    int64_t places[LoopPlan::kMaxOperands];
    int64_t threadBytes = 0;
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      places[operand] = threadBytes;
      if (!isDirect(operand)) threadBytes += roundUp(lengthOf(operand) * bytes_, kCacheLine);
    }
    Scratch copies(team_.size() * threadBytes);
    team_.parallelFor(plan_.length, [&](int64_t begin, int64_t end, int thread) {
      const TileSet tiles(memory_, thread);
      const auto copyOf = [&](int operand) { return copies.data() + thread * threadBytes + places[operand]; };
      const std::byte* copied[Run::kMaxInputs] = {};
      RowRun run{{}, nullptr, params_.length, 1};
      for (int64_t row = begin; row < end; ++row) {
        for (int input = 0; input < kernel_.inputs; ++input) {
          std::byte* first = rowAt(input, row);
          run.in[input] = isDirect(input) ? first : copyOf(input);
          if (!isDirect(input) && std::exchange(copied[input], first) != first)
            copyRow(tiles, input, first, copyOf(input));
        }
        std::byte* result = rowAt(output(), row);
        run.out = isDirect(output()) ? result : copyOf(output());
        kernel_.runLongRow(run);
        if (!isDirect(output())) copyRow(tiles, output(), result, run.out);
      }
    });
  }

  // Fills an input's copy, or writes the output's back.
  void copyRow(const TileSet& tiles, int operand, std::byte* row, std::byte* copy) const {
    const int64_t stride = params_.columnStrides[operand];
    for (int64_t first = 0; first < lengthOf(operand); first += kTileElements) {
      const Block array{row + first * stride, plan_.type[operand], 0, stride};
      const Block dense{copy + first * bytes_, type_, 0, bytes_};
      const BlockSize size{1, std::min(kTileElements, lengthOf(operand) - first)};
      operand < output() ? tiles.copy(dense, type_, array, size) : tiles.copy(array, params_.type, dense, size);
    }
  }

  const RowFormulaParams& params_;
  const LoopPlan& plan_;
  DataType type_;
  int64_t bytes_;
  RowFormulaKernel kernel_;
  ThreadTeam team_;
  TileMemory memory_;
};

void applyToRows(const LaunchContext& /*context*/, const RowFormulaParams& params) { RowLoop(params).run(); }

}  // namespace

TND_REGISTER_KERNEL(RowFormulaParams, applyToRows);

}  // namespace tandem::internal
