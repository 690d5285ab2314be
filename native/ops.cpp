// The C interface to ops.
#include <tandem/ops/OpRegistry.h>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"
#include "ops/Invocation.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using boost::container::small_vector;
using OpHandles = LastingHandles<const DeclarableOp*, const DeclarableOp*, HandleKind::OP>;

const DeclarableOp& opOf(tnd_op handle) { return *OpHandles::instance().valueOf(handle, "an op"); }

// A call's arrays and arguments in their C++ types.
class Call {
 public:
  Call(const DeclarableOp& op, const tnd_array* inputs, int32_t inputCount, const tnd_array* outputs,
       int32_t outputCount, const tnd_args* args) try {
    for (int at = 0; const tnd_array input : listAt(inputs, inputCount, "inputs")) {
      inputs_.push_back(&*pins_.emplace_back(input, "input", at++));
    }
    for (int at = 0; const tnd_array output : listAt(outputs, outputCount, "outputs")) {
      outputs_.push_back(output == 0 ? nullptr : &*pins_.emplace_back(output, "output", at));
      ++at;
    }
    if (args != nullptr) convert(*args);
  } catch (const Error& error) {
    fail(error.status(), op.name(), ": ", error.what());
  }

  List<const NDArray*> inputs() const { return listOf(inputs_); }
  List<const NDArray*> outputs() const { return listOf(outputs_); }
  const Arguments& arguments() const { return arguments_; }

 private:
  void convert(const tnd_args& args) {
    for (const uint8_t flag : listAt(args.b, args.b_count, "bArgs")) bools_.push_back(flag != 0);
    for (const int32_t code : listAt(args.d, args.d_count, "dArgs")) types_.push_back(static_cast<DataType>(code));
    for (const char* text : listAt(args.s, args.s_count, "sArgs")) texts_.emplace_back(required(text, "an sArg"));
    arguments_ = {listAt(args.t, args.t_count, "tArgs"), listAt(args.i, args.i_count, "iArgs"),
                  std::span(bools_.data(), bools_.size()), std::span(types_.data(), types_.size()), texts_};
    if (args.context != 0) arguments_.context = contextOf(args.context);
  }

  small_vector<Pin, 8> pins_;
  ArrayPointers inputs_;
  ArrayPointers outputs_;
  small_vector<bool, 8> bools_;
  small_vector<DataType, 2> types_;
  std::vector<std::string> texts_;
  Arguments arguments_;
};

// Fills the slots that hold 0: all of them, or none.
void giveResults(Invocation& invocation, List<const NDArray*> given, tnd_array* outputs) {
  size_t done = 0;
  try {
    for (; done < given.size(); ++done) {
      if (given[done] == nullptr) outputs[done] = newHandle(invocation.takeResult(static_cast<int>(done)));
    }
  } catch (...) {
    for (size_t i = 0; i < done; ++i) {
      if (given[i] == nullptr) releaseHandle(std::exchange(outputs[i], 0));
    }
    throw;
  }
}

}  // namespace

int32_t tnd_op_find(const char* name, tnd_op* out) {
  return guarded([&] {
    const DeclarableOp* op = &OpRegistry::get(required(name, "name"));
    *required(out, "out") = OpHandles::instance().handleFor(op, op);
  });
}

int32_t tnd_op_output_count(tnd_op op, int32_t* count) {
  return guarded([&] {
    const OpDeclaration& declaration = opOf(op).declaration();
    *required(count, "count") = declaration.anyOutputCount ? -1 : static_cast<int32_t>(declaration.outputs.size());
  });
}

int32_t tnd_op_output_shapes(tnd_op op, const tnd_array* inputs, int32_t input_count, const tnd_args* args,
                             const int64_t* const** shape_infos, int32_t* output_count) {
  return guarded([&] {
    auto& [latest, latestWords] = perThread<std::pair<std::vector<ShapeInfo>, std::vector<const int64_t*>>>();
    required(shape_infos, "shape_infos");
    required(output_count, "output_count");
    const Call call(opOf(op), inputs, input_count, nullptr, 0, args);
    latest = Invocation(opOf(op), call.inputs(), call.arguments()).inferShapes();
    latestWords.clear();
    for (const ShapeInfo& info : latest) latestWords.push_back(info.words());
    *shape_infos = latestWords.data();
    *output_count = static_cast<int32_t>(latest.size());
  });
}

int32_t tnd_op_execute(tnd_op op, const tnd_array* inputs, int32_t input_count, tnd_array* outputs,
                       int32_t output_count, const tnd_args* args) {
  return guarded([&] {
    const DeclarableOp& declared = opOf(op);
    const Call call(declared, inputs, input_count, outputs, output_count, args);
    Invocation invocation(declared, call.inputs(), call.arguments());
    invocation.run(call.outputs());
    giveResults(invocation, call.outputs(), outputs);
  });
}

int32_t tnd_load_plugin(const char* path) {
  return guarded([&] { OpRegistry::loadPlugin(required(path, "path")); });
}
