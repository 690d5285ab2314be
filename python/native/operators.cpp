// Python's operators on arrays, as slots of the type.
#include "ops/schema/builtInOps.h"
#include "python/native/Call.h"

namespace tandem::python {
namespace {

struct Operator {
  const char* op;
  int slot;
  int inPlaceSlot = 0;
};

constexpr Operator kBinary[] = {
    {"add", Py_nb_add, Py_nb_inplace_add},
    {"subtract", Py_nb_subtract, Py_nb_inplace_subtract},
    {"multiply", Py_nb_multiply, Py_nb_inplace_multiply},
    {"divide", Py_nb_true_divide, Py_nb_inplace_true_divide},
    {"floordiv_ieee", Py_nb_floor_divide, Py_nb_inplace_floor_divide},
    {"floormod", Py_nb_remainder, Py_nb_inplace_remainder},
    {"matmul", Py_nb_matrix_multiply, Py_nb_inplace_matrix_multiply},
    {"bitwise_and", Py_nb_and, Py_nb_inplace_and},
    {"bitwise_or", Py_nb_or, Py_nb_inplace_or},
    {"bitwise_xor", Py_nb_xor, Py_nb_inplace_xor},
    {"bitwise_left_shift", Py_nb_lshift, Py_nb_inplace_lshift},
    {"bitwise_right_shift", Py_nb_rshift, Py_nb_inplace_rshift},
};

constexpr Operator kUnary[] = {{"negative", Py_nb_negative},
                               {"positive", Py_nb_positive},
                               {"abs", Py_nb_absolute},
                               {"bitwise_invert", Py_nb_invert}};

// A subclass of NumPy's array, such as a masked one, asks by its priority to do the operation itself.
bool isOperand(PyObject* object) {
  if (arrayIn(object) != nullptr || isNumber(object) || isSequence(object) || isTracedNumber(object)) return true;
  if (PyObject_CheckBuffer(object) == 0) return nb::hasattr(object, "__dlpack__");
  return !nb::hasattr(object, "__array_finalize__") ||
         nb::getattr(object, "__array_priority__", nb::int_(0)) <= nb::int_(0);
}

// At least one operand is of the type Array.
PyObject* apply(const DeclarableOp& op, PyObject* left, PyObject* right, bool inPlace) noexcept {
  PyObject* self = arrayIn(left) != nullptr ? left : right;
  return inSlot<PyObject*>(self, nullptr, [&](const Array& /*array*/) {
    if (!isOperand(self == left ? right : left)) return Py_NewRef(Py_NotImplemented);
    Call call(op);
    call.addInput(left, self);
    call.addInput(right, self);
    if (!inPlace) return call.evaluate().release().ptr();
    call.execute(left);
    return Py_NewRef(left);
  });
}

template <size_t kRow, bool kInPlace>
PyObject* binary(PyObject* left, PyObject* right) noexcept {
  static const DeclarableOp& op = internal::builtInOp(kBinary[kRow].op);
  return apply(op, left, right, kInPlace);
}

template <bool kInPlace>
PyObject* power(PyObject* left, PyObject* right, PyObject* modulus) noexcept {
  static const DeclarableOp& op = internal::builtInOp("pow");
  return modulus == Py_None ? apply(op, left, right, kInPlace) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* left, PyObject* right, int relation) noexcept {
  using internal::builtInOp;
  // In the order of Py_LT to Py_GE.
  static const DeclarableOp* const ops[] = {&builtInOp("less"),    &builtInOp("less_equal"),
                                            &builtInOp("equals"),  &builtInOp("not_equals"),
                                            &builtInOp("greater"), &builtInOp("greater_equal")};
  return apply(*ops[relation], left, right, false);
}

template <size_t kRow>
PyObject* unary(PyObject* self) noexcept {
  return inSlot<PyObject*>(self, nullptr, [&](const Array& /*array*/) {
    static const DeclarableOp& op = internal::builtInOp(kUnary[kRow].op);
    Call call(op);
    call.addInput(self, self);
    return call.evaluate().release().ptr();
  });
}

}  // namespace

std::vector<PyType_Slot> operatorSlots() {
  std::vector<PyType_Slot> slots;
  const auto add = [&](int slot, auto* function) { slots.push_back({slot, reinterpret_cast<void*>(function)}); };
  [&]<size_t... kRow>(std::index_sequence<kRow...>) {
    (add(kBinary[kRow].slot, binary<kRow, false>), ...);
    (add(kBinary[kRow].inPlaceSlot, binary<kRow, true>), ...);
  }(std::make_index_sequence<std::size(kBinary)>());
  [&]<size_t... kRow>(std::index_sequence<kRow...>) {
    (add(kUnary[kRow].slot, unary<kRow>), ...);
  }(std::make_index_sequence<std::size(kUnary)>());
  add(Py_nb_power, power<false>);
  add(Py_nb_inplace_power, power<true>);
  add(Py_tp_richcompare, compare);
  add(Py_tp_hash, PyObject_HashNotImplemented);
  return slots;
}

}  // namespace tandem::python
