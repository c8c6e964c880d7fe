// Sorts instructions into the classes that reports show.
#include "ptx/lower/lowering.h"

// The first row that has the instruction's name, and one of its modifiers if the row has any, decides.
static const struct {
  const char *names, *modifiers;
  ListedClass kind;
} rows[] = {
    {"cp", ".commit_group .wait_group .wait_all .mbarrier", CLASS_BARRIER},
    {"cp", ".prefetch", CLASS_OTHER},
    {"cp", ".reduce", CLASS_ATOMIC},
    {"wmma", ".load", CLASS_LOAD},
    {"wmma", ".store", CLASS_STORE},
    {"bar", ".warp", CLASS_WARP},
    {"and or xor not", ".pred", CLASS_COMPARE},
    {"ld ldu ldmatrix cp", NULL, CLASS_LOAD},
    {"st stmatrix", NULL, CLASS_STORE},
    {"atom red", NULL, CLASS_ATOMIC},
    {"mma wmma", NULL, CLASS_TENSOR},
    {"tex tld4 txq suld sust sured suq", NULL, CLASS_TEXTURE},
    {"activemask shfl vote match redux elect movmatrix", NULL, CLASS_WARP},
    {"bar barrier mbarrier fence membar", NULL, CLASS_BARRIER},
    {"bra brx call ret exit trap brkpt", NULL, CLASS_CONTROL},
    {"setp set selp slct testp isspacep istypep", NULL, CLASS_COMPARE},
    {"cvt", NULL, CLASS_CONVERT},
    {"mov cvta mapa", NULL, CLASS_MOVE},
    {"rcp sqrt rsqrt ex2 lg2 sin cos tanh", NULL, CLASS_SPECIAL},
    {"prefetch prefetchu applypriority discard createpolicy nanosleep griddepcontrol pmevent setmaxnreg alloca "
     "stacksave stackrestore getctarank",
     NULL, CLASS_OTHER},
    {NULL, ".f16 .bf16 .f16x2 .bf16x2", CLASS_FLOAT16},
    {NULL, ".f32", CLASS_FLOAT32},
    {NULL, ".f64", CLASS_FLOAT64},
    {NULL, NULL, CLASS_INTEGER},
};

void ptx_classify(Listed *listed) {
  size_t row = 0;
  while ((rows[row].names && !listed_is(listed, rows[row].names)) ||
         (rows[row].modifiers && !listed_has(listed, rows[row].modifiers)))
    row++;
  listed->kind = rows[row].kind;
  if (listed->kind < CLASS_FLOAT16 || listed->kind > CLASS_FLOAT64) return;
  listed->flop_class = listed->kind;
  listed->flops = listed_is(listed, "fma mad") ? 2 : listed_is(listed, "add sub mul");
  if (listed_has(listed, ".f16x2 .bf16x2")) listed->flops *= 2;
}
