// A form lists the nodes of a tree, each before its children. An array is the number of its device, and a number is
// None. A list or tuple is its type and its length, and a dict is its type and its keys. Anything else is Ellipsis,
// its type and itself.
#include "python/native/trees.h"

namespace tandem::python {
namespace {

bool isPlainNumber(PyObject* object) {
  int overflow = 0;
  return PyFloat_CheckExact(object) ||
         (PyLong_CheckExact(object) && (PyLong_AsLongLongAndOverflow(object, &overflow), overflow == 0));
}

bool isForeignArray(nb::handle object) {
  const bool isCommon =
      object.is_none() || PyUnicode_Check(object.ptr()) || PyLong_Check(object.ptr()) || PyType_Check(object.ptr());
  return !isCommon && (nb::hasattr(object, "__array__") || nb::hasattr(object, "__dlpack__"));
}

class Depth {
 public:
  Depth() {
    if (Py_EnterRecursiveCall(" in a tree of arrays") != 0) nb::raise_python_error();
  }
  ~Depth() { Py_LeaveRecursiveCall(); }
  Depth(const Depth&) = delete;
  Depth& operator=(const Depth&) = delete;
};

class TreeBuilder {
 public:
  TreeBuilder(const nb::tuple& form, const std::function<nb::object(size_t, std::optional<int>)>& leaf)
      : form_(form), leaf_(leaf) {}

  nb::object build() {
    const nb::handle kind = next();
    if (PyLong_CheckExact(kind.ptr())) return leaf_(leafCount_++, static_cast<int>(PyLong_AsLong(kind.ptr())));
    if (kind.is_none()) return leaf_(leafCount_++, std::nullopt);
    const nb::handle detail = next();
    if (kind.ptr() == Py_Ellipsis) return nb::borrow(next());
    if (PyTuple_Check(detail.ptr())) {
      nb::object items = kind();
      for (const nb::handle key : nb::borrow<nb::tuple>(detail)) items[key] = build();
      return items;
    }
    nb::list items;
    for (long left = PyLong_AsLong(detail.ptr()); left > 0; --left) items.append(build());
    if (kind.ptr() == reinterpret_cast<PyObject*>(&PyList_Type)) return items;
    if (kind.ptr() == reinterpret_cast<PyObject*>(&PyTuple_Type)) return nb::tuple(items);
    return nb::getattr(kind, "_make", kind)(items);
  }

 private:
  nb::handle next() { return PyTuple_GetItem(form_.ptr(), at_++); }

  const nb::tuple& form_;
  const std::function<nb::object(size_t, std::optional<int>)>& leaf_;
  Py_ssize_t at_ = 0;
  size_t leafCount_ = 0;
};

}  // namespace

FlatTree::FlatTree(nb::handle tree, bool numbersAreLeaves) : numbersAreLeaves_(numbersAreLeaves) { add(tree); }

void FlatTree::add(nb::handle tree) {
  PyObject* object = tree.ptr();
  if (const Array* array = arrayIn(tree)) {
    arrays.push_back(array->values);
    leaves.push_back(nb::borrow(tree));
    if (device.value_or(kCpu) == kCpu) device = array->device;
    form_.append(array->device);
  } else if (isTracedNumber(tree) || (numbersAreLeaves_ && isPlainNumber(object))) {
    arrays.push_back(operandOf(tree).values);
    leaves.push_back(nb::borrow(tree));
    form_.append(nb::none());
  } else if (PyTuple_Check(object) || PyList_Check(object)) {
    const Depth depth;
    const nb::tuple items(tree);
    form_.append(tree.type());
    form_.append(items.size());
    for (const nb::handle item : items) add(item);
  } else if (PyDict_Check(object)) {
    const Depth depth;
    // An OrderedDict keeps its order elsewhere.
    const auto items =
        nb::borrow<nb::dict>(PyDict_CheckExact(object) ? nb::borrow(tree) : inPython("builtins", "dict")(tree));
    form_.append(tree.type());
    form_.append(nb::tuple(items.keys()));
    for (const nb::handle item : items.values()) add(item);
  } else if (isForeignArray(tree)) {
    add(inPython("tandem", "asarray")(tree));
  } else {
    form_.append(nb::ellipsis());
    form_.append(tree.type());
    form_.append(tree);
  }
}

nb::object treeOf(const nb::tuple& form, const std::function<nb::object(size_t, std::optional<int>)>& leaf) {
  return TreeBuilder(form, leaf).build();
}

}  // namespace tandem::python
