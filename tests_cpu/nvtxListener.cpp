// Prints each NVTX range as it opens and closes, as "<outer<inner>>".
#include <nvtx3/nvToolsExt.h>
#include <tandem/array/platform.h>

#include <cstdio>

namespace {

int push(const char* name) { return std::printf("<%s", name); }
int pop() { return std::printf(">"); }

template <class Function>
NvtxFunctionPointer erased(Function* function) {
  return reinterpret_cast<NvtxFunctionPointer>(function);
}

}  // namespace

extern "C" TND_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exportTable) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
  *table[NVTX_CBID_CORE_RangePushA] = erased(push);
  *table[NVTX_CBID_CORE_RangePop] = erased(pop);
  return 1;
}
