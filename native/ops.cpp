// The C interface to ops.
#include <tandem/ops/OpRegistry.h>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"
#include "ops/dispatch/Call.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using boost::container::small_vector;
using OpHandles = LastingHandles<const DeclarableOp*, const DeclarableOp*, HandleKind::OP>;

const DeclarableOp& opOf(tnd_op handle) { return *OpHandles::instance().valueOf(handle, "an op"); }

template <class T, class From>
small_vector<T, 8> converted(const From* values, int32_t count, const char* kind) {
  small_vector<T, 8> result;
  for (const From& value : listAt(values, count, kind)) {
    if constexpr (std::is_same_v<T, std::string>) {
      result.emplace_back(required(value, "an sArg"));
    } else {
      result.push_back(static_cast<T>(value));
    }
  }
  return result;
}

template <class T>
List<T> listOf(const small_vector<T, 8>& values) {
  return std::span(values.data(), values.size());
}

// A call's arrays and arguments in their C++ types.
class ConvertedCall {
 public:
  ConvertedCall(const DeclarableOp& op, const tnd_array* inputs, int32_t inputCount, const tnd_array* outputs,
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

  void addNamed(const OpDeclaration& op, const tnd_named_arg* named, int32_t count) {
    if (count == 0) return;
    OwnedArguments& all = named_.emplace(startWith(op, arguments_));
    for (const tnd_named_arg& argument : listAt(named, count, "named arguments")) setByName(all, op, argument);
    arguments_ = all.view();
  }

  List<const NDArray*> inputs() const { return internal::listOf(inputs_); }
  List<const NDArray*> outputs() const { return internal::listOf(outputs_); }
  const Arguments& arguments() const { return arguments_; }
  std::optional<LaunchContext> context() const { return context_; }

 private:
  void convert(const tnd_args& args) {
    if (args.b_count != 0) bools_ = converted<bool>(args.b, args.b_count, "bArgs");
    if (args.d_count != 0) types_ = converted<DataType>(args.d, args.d_count, "dArgs");
    if (args.s_count != 0) texts_ = converted<std::string>(args.s, args.s_count, "sArgs");
    arguments_ = {{listAt(args.t, args.t_count, "tArgs")},
                  {listAt(args.i, args.i_count, "iArgs")},
                  {listOf(bools_)},
                  {listOf(types_)},
                  {listOf(texts_)}};
    if (args.context != 0) context_ = contextOf(args.context);
  }

  static void setByName(OwnedArguments& all, const OpDeclaration& op, const tnd_named_arg& argument) {
    const char* name = required(argument.name, "an argument's name");
    const auto set = [&]<class T, class From>() {
      all.setByName(op, name, listOf(converted<T>(static_cast<const From*>(argument.values), argument.count, name)));
    };
    switch (argument.kind) {
      case TND_ARG_DOUBLE:
        return set.operator()<double, double>();
      case TND_ARG_INT:
        return set.operator()<int64_t, int64_t>();
      case TND_ARG_BOOL:
        return set.operator()<bool, uint8_t>();
      case TND_ARG_DTYPE:
        return set.operator()<DataType, int32_t>();
      case TND_ARG_STRING:
        return set.operator()<std::string, const char*>();
      default:
        fail(Status::BAD_ARGUMENTS, op.name, ": ", name, " has the kind ", argument.kind,
             ", which is no TND_ARG_ code");
    }
  }

  small_vector<Pin, 8> pins_;
  ArrayPointers inputs_;
  ArrayPointers outputs_;
  small_vector<bool, 8> bools_;
  small_vector<DataType, 8> types_;
  small_vector<std::string, 8> texts_;
  std::optional<OwnedArguments> named_;
  Arguments arguments_;
  std::optional<LaunchContext> context_;
};

// Fills the slots that hold 0: all of them, or none.
void giveResults(Call& call, List<const NDArray*> given, tnd_array* outputs) {
  size_t done = 0;
  try {
    for (; done < given.size(); ++done) {
      if (given[done] == nullptr) outputs[done] = newHandle(call.takeResult(static_cast<int>(done)));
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

int32_t tnd_op_output_shapes_named(tnd_op op, const tnd_array* inputs, int32_t input_count, const tnd_args* args,
                                   const tnd_named_arg* named, int32_t named_count, const int64_t* const** shape_infos,
                                   int32_t* output_count) {
  return guarded([&] {
    auto& [latest, latestWords] = perThread<std::pair<std::vector<ShapeInfo>, std::vector<const int64_t*>>>();
    required(shape_infos, "shape_infos");
    required(output_count, "output_count");
    const DeclarableOp& declared = opOf(op);
    ConvertedCall given(declared, inputs, input_count, nullptr, 0, args);
    given.addNamed(declared.declaration(), named, named_count);
    std::optional<LaunchContext::Scope> scope;
    if (const auto context = given.context()) scope.emplace(*context);
    latest = Call(declared, given.inputs(), given.arguments()).outputShapes();
    latestWords.clear();
    for (const ShapeInfo& info : latest) latestWords.push_back(info.words());
    *shape_infos = latestWords.data();
    *output_count = static_cast<int32_t>(latest.size());
  });
}

int32_t tnd_op_output_shapes(tnd_op op, const tnd_array* inputs, int32_t input_count, const tnd_args* args,
                             const int64_t* const** shape_infos, int32_t* output_count) {
  return tnd_op_output_shapes_named(op, inputs, input_count, args, nullptr, 0, shape_infos, output_count);
}

int32_t tnd_op_execute_named(tnd_op op, const tnd_array* inputs, int32_t input_count, tnd_array* outputs,
                             int32_t output_count, const tnd_args* args, const tnd_named_arg* named,
                             int32_t named_count) {
  return guarded([&] {
    const DeclarableOp& declared = opOf(op);
    ConvertedCall given(declared, inputs, input_count, outputs, output_count, args);
    given.addNamed(declared.declaration(), named, named_count);
    Call call(declared, given.inputs(), given.arguments(), given.outputs());
    call.run(given.context());
    giveResults(call, given.outputs(), outputs);
  });
}

int32_t tnd_op_execute(tnd_op op, const tnd_array* inputs, int32_t input_count, tnd_array* outputs,
                       int32_t output_count, const tnd_args* args) {
  return tnd_op_execute_named(op, inputs, input_count, outputs, output_count, args, nullptr, 0);
}

int32_t tnd_load_plugin(const char* path) {
  return guarded([&] { OpRegistry::loadPlugin(required(path, "path")); });
}
