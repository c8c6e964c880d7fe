// Every scalar instruction, on both engines, against references that share no code with Heddle: on each pair of edge
// values and on seeded random ones, or on every input if there are 16 bits or fewer. scalar/run.h explains patterns.
// An argument is a pattern for the names of the tests to run.
#include <pthread.h>

#include "scalar/run.h"

#include "scalar/floats.h"

#define MODERN ".version 9.0 .target sm_90 .address_size 64\n"

#define ONE " $0, $0"
#define TWO " $0, $0, $0"
#define THREE " $0, $0, $0, $0"
#define CONVERT " $0, $1"

#define INTEGERS "{u,s}{16,32,64}"
#define WORDS_32 "{u,s}32"
#define WIDE "{u,s}{32,64}"
#define ALL_INTEGERS "{u,s}{8,16,32,64}"
#define SCALARS "{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}"
#define ROUNDED "{.rn,.rz,.rm,.rp}"
#define WHOLE "{.rni,.rzi,.rmi,.rpi}"
#define ORDERS "{eq,ne,lt,le,gt,ge}"
#define REAL_ORDERS "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}"
#define HALVES "{f16,f16x2,bf16,bf16x2}"

#define TEST(name) static void name(__attribute__((unused)) void **state)

TEST(integers) {
  forms(integer_arithmetic, "{add,sub,mul.lo,mul.hi,div,rem,min,max}." INTEGERS TWO);
  forms(integer_arithmetic, "{div,rem,mul.lo}." WORDS_32 " $0, $0, #{1,7,16,0x80000000,0xffffffff}");
  forms(integer_arithmetic, "{add.sat,sub.sat,min.relu,max.relu}.s32" TWO);
  forms(integer_arithmetic, "{add,min,max}.{u,s}16x2" TWO);
  forms(integer_arithmetic, "{min,max}.relu.s16x2" TWO);
  forms(integer_arithmetic, "{mad.lo,mad.hi,sad}." INTEGERS THREE);
  forms(integer_arithmetic, "mul.wide.{u,s}{16,32} $0w, $0, $0");
  forms(integer_arithmetic, "mad.wide.{u,s}{16,32} $0w, $0, $0, $0w");
  forms(integer_arithmetic, "mul24.{lo,hi}." WORDS_32 TWO);
  forms(integer_arithmetic, "mad24.{lo,hi}." WORDS_32 THREE);
  forms(integer_arithmetic, "{mad,mad24}.hi.sat.s32" THREE);
  forms(integer_arithmetic, "{neg,abs}.s{16,32,64}" ONE);
  forms(dot_product, "{dp4a,dp2a.lo,dp2a.hi}." WORDS_32 "." WORDS_32 THREE);
  check_forms(MODERN);
}

#define CARRY_IN "selp.u32 t32, 1, 0, given; add.cc.u32 t32, t32, -1; >"
#define BORROW_IN "selp.u32 t32, 1, 0, given; sub.cc.u32 t32, 0, t32; >"
#define CARRY_OUT "; addc.u32 t32, 0, 0; setp.ne.u32 flag, t32, 0"
#define BORROW_OUT "; subc.u32 t32, 0, 0; setp.ne.u32 flag, t32, 0"

TEST(carries) {
  forms(integer_arithmetic, CARRY_IN "{add,addc}.cc." WIDE TWO CARRY_OUT);
  forms(integer_arithmetic, BORROW_IN "{sub,subc}.cc." WIDE TWO BORROW_OUT);
  forms(integer_arithmetic, CARRY_IN "{mad,madc}.{lo,hi}.cc." WIDE THREE CARRY_OUT);
  forms(integer_arithmetic, CARRY_IN "addc." WIDE TWO);
  forms(integer_arithmetic, BORROW_IN "subc." WIDE TWO);
  forms(integer_arithmetic, CARRY_IN "madc.{lo,hi}." WIDE THREE);
  forms(given, CARRY_IN "{add,addc}.u32 t32, 1, 2; addc.u32 $0, 0, 0");
  check_forms(MODERN);
}

#define HEX "{0,1,2,3,4,5,6,7,8,9,a,b,c,d,e,f}"

TEST(bits) {
  forms(bitwise, "{and,or,xor}.{pred,b16,b32,b64}" TWO);
  forms(bitwise, "{not.pred,not.b16,not.b32,not.b64,cnot.b16,cnot.b32,cnot.b64,brev.b32,brev.b64}" ONE);
  forms(bitwise, "lop3.b32" THREE ", #0x" HEX HEX);
  forms(bitwise, "lop3.{and,or}.b32 $0|flag, $0, $0, $0, #{0x80,0x18}, given");
  forms(bitwise, "{shl.b,shr.b,shr.u,shr.s}{16,32,64} $0, $0, {$u32,#5,#64}");
  forms(bitwise, "shf.{l,r}.{clamp,wrap}.b32 $0, $0, $0, {$u32,#0,#13,#32}");
  forms(bitwise, "bfe." WIDE " $0, $0, $u32, $u32");
  forms(bitwise, "bfe." WIDE " $0, $0, #{0,9,28,70}, #{0,8,40}");
  forms(bitwise, "bfi.b{32,64}" TWO ", $u32, $u32");
  forms(bitwise, "bfi.b{32,64}" TWO ", #{0,9,28,70}, #{0,8,40}");
  forms(bitwise, "{szext.clamp.u32,szext.wrap.u32,szext.clamp.s32,szext.wrap.s32,bmsk.clamp.b32,bmsk.wrap.b32}" TWO);
  forms(count_bits, "{popc,clz}.b{32,64} $u32, $0");
  forms(count_bits, "bfind{,.shiftamt}." WIDE " $u32, $0");
  forms(find_set_bit, "fns.b32 $0, $0, {$0,#0,#17,#31}, $0");
  forms(permute, "prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}" TWO ", {$0,#0,#1,#2,#7}");
  forms(permute, "prmt.b32" TWO ", #0x{3210,0123,5410,7632,6420,4440,8880,ba98,c3f6,16543}");
  check_forms(MODERN);
}

TEST(moves) {
  forms(joined, "mov.{pred,b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}" ONE);
  forms(joined, "mov.b16 $0, <$b8, $b8/");
  forms(joined, "mov.b32 $0, <$b16, $b16/");
  forms(joined, "mov.b32 $0, <$b8, $b8, $b8, $b8/");
  forms(joined, "mov.b64 $0, <$b32, $b32/");
  forms(joined, "mov.b64 $0, <$b16, $b16, $b16, $b16/");
  forms(upper_part, "mov.b16 <_, $b8/, $0");
  forms(upper_part, "mov.b32 <t16, $b16/, $0");
  forms(upper_part, "mov.b32 <_, _, _, $b8/, $0");
  forms(upper_part, "mov.b64 <_, $b32/, $0");
  forms(upper_part, "mov.b64 <_, _, _, $b16/, $0");
  forms(second_source, "mov.b128 t128, <a64, b64/; >mov.b128 <_, $b64/, t128; mov.b64 t64, $b64; mov.b64 t64, $b64");
  forms(joined, "cvt.u64.u16 t64, a16; >cvta.shared.u64 t64, t64; cvta.to.shared.u64 $0, t64; mov.b16 t16, $u16");
  forms(joined, "cvt.u32.u16 t32, a16; >cvta.local.u32 t32, t32; cvta.to.local.u32 $0, t32; mov.b16 t16, $u16");
  forms(given, "mov.u64 t64, 8; @given cvta.shared.u64 t64, t64; >isspacep.shared $pred, t64");
  check_forms(MODERN);
}

TEST(video) {
#define SIGNS "." WORDS_32 "." WORDS_32 "." WORDS_32
#define SOME_SIGNS "{.u32.u32.u32,.s32.s32.s32,.u32.s32.u32,.s32.u32.s32}"
  forms(scalar_video, "{vadd,vsub,vabsdiff,vmin,vmax}" SOME_SIGNS "{,.sat}" TWO);
  forms(scalar_video, "{vadd,vsub,vabsdiff,vmin,vmax}.s32.u32.s32.sat $0.b2, $0.h1, $0.b0, $0");
  forms(scalar_video, "vsub.{u,s}32.s32.u32{,.sat}.{add,min,max} $0, $0{,.b3}, $0.h0, $0");
  forms(scalar_video, "vadd.u32.s32.s32{,.sat} $0.{b0,b1,b3,h0,h1}, $0.b1, $0.b2, $0");
  forms(scalar_video, "{vshl,vshr}." WORDS_32 "." WORDS_32 ".u32{,.sat}.{clamp,wrap}" TWO);
  forms(scalar_video, "{vshl,vshr}.s32.s32.u32.sat.clamp.add $0, $0.h1, $0.b0, $0");
  forms(scalar_video, "vset." WORDS_32 "." WORDS_32 "." ORDERS TWO);
  forms(scalar_video, "vset.s32.u32.lt.{add,min,max} $0, $0.b1, $0.h0, $0");
  forms(scalar_video, "vset.s32.s32.ge $0.h1, $0, $0.b3, $0");
  forms(video_mad, "vmad" SOME_SIGNS "{,.po}{,.sat}{,.shr7}" THREE);
  forms(video_mad, "vmad.s32." WORDS_32 ".u32.sat{,.shr15} $0, -$0{,.h1}, {,-}$0, $0");
  forms(video_mad, "vmad.s32." WORDS_32 ".u32.sat{,.shr15} $0, $0, $0{,.b2}, -$0");
  forms(packed_video, "{vadd,vsub,vavrg,vabsdiff,vmin,vmax}{2,4}{.u32.u32.u32,.s32.s32.s32}{,.sat,.add}" THREE);
  forms(packed_video, "vsub2" SIGNS ".sat $0.h1, $0.h30, $0.h12, $0");
  forms(packed_video, "vavrg2.s32.s32.u32{,.add} $0.{h0,h10}, $0.h22, $0, $0");
  forms(packed_video, "vadd4.u32.s32.u32{.sat,.add} $0.{b0,b31,b320,b3210}, $0.b7250, $0.b1146, $0");
  forms(packed_video, "vset{2,4}.{u32.u32,s32.u32}." ORDERS THREE);
  forms(packed_video, "vset4.s32.s32.lt.add $0.b21, $0.b0123, $0, $0");
  check_forms(MODERN);
}

TEST(floats) {
  forms(real_arithmetic, "{add,sub,mul}{,.rn,.rz,.rm,.rp}{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}" TWO);
  forms(real_arithmetic, "{fma,mad}" ROUNDED "{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}" THREE);
  forms(real_arithmetic, "div" ROUNDED "{.f32,.ftz.f32,.f64}" TWO);
  forms(real_arithmetic, "{rcp,sqrt}" ROUNDED "{.f32,.ftz.f32,.f64}" ONE);
  forms(real_arithmetic, "{add,sub}{,.rz,.rm,.rp,.rn.sat}.f32.{f16,bf16} $0, $1, $0");
  forms(real_arithmetic, "fma{.rn,.rz,.rm,.rp,.rn.sat}.f32.{f16,bf16} $0, $1, $1, $0");
  forms(change_sign, "{neg,abs}{.f32,.ftz.f32,.f64}" ONE);
  forms(change_sign, "copysign.f{32,64}" TWO);
  forms(extreme, "{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.f32" TWO);
  forms(extreme, "{min,max}{,.ftz}{,.NaN}{,.abs}.f32" THREE);
  forms(extreme, "{min,max}.f64" TWO);
  forms(classify, "testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64} $pred, $0");
  check_forms(MODERN);
}

TEST(approximations) {
  forms(approximation, "div.{approx,full}{,.ftz}.f32" TWO);
  forms(approximation, "{rcp,sqrt,rsqrt,sin,cos,lg2,ex2}.approx{,.ftz}.f32" ONE);
  forms(approximation, "{rsqrt.approx.f64,tanh.approx.f32}" ONE);
  forms(coarse, "{rcp,rsqrt}.approx.ftz.f64" ONE);
  forms(approximation, "tanh.approx." HALVES ONE);
  forms(approximation, "ex2.approx.{f16,f16x2,ftz.bf16,ftz.bf16x2}" ONE);
  check_forms(MODERN);
}

TEST(halves) {
  forms(real_arithmetic, "{add,sub,mul}{,.rn.ftz,.sat,.ftz.sat}.f16{,x2}" TWO);
  forms(real_arithmetic, "{add,sub,mul}{,.rn}.bf16{,x2}" TWO);
  forms(real_arithmetic, "fma.rn{,.ftz}{,.sat,.relu}.f16{,x2}" THREE);
  forms(real_arithmetic, "fma.rn{,.relu}.bf16{,x2}" THREE);
  forms(real_arithmetic, "fma.rn.oob{,.relu}." HALVES THREE);
  forms(change_sign, "{neg,abs}.{f16,f16x2,ftz.f16,ftz.f16x2,bf16,bf16x2}" ONE);
  forms(extreme, "{min,max}{,.NaN}{,.xorsign.abs}.{f16,f16x2,ftz.f16,ftz.f16x2,bf16,bf16x2}" TWO);
  check_forms(MODERN);
}

TEST(comparisons) {
  forms(comparison, "setp." ORDERS "." INTEGERS " $pred, $0, $0");
  forms(comparison, "setp.{lo,ls,hi,hs}.u{16,32,64} $pred, $0, $0");
  forms(comparison, "setp.{eq,ne}.b{16,32,64} $pred|flag, $0, $0");
  forms(comparison, "setp." REAL_ORDERS ".{f32,ftz.f32,f64,f16,ftz.f16,bf16} $pred, $0, $0");
  forms(comparison, "setp." REAL_ORDERS ".{f16x2,bf16x2} $pred|flag, $0, $0");
  forms(comparison, "setp.lt.{and,or,xor}.{s32,f32,ftz.f16x2,bf16x2} $pred|flag, $0, $0, {,!}given");
  forms(comparison, "set.ne.{u32,s32,f32,f16,bf16}." SCALARS " $0, $1, $1");
  forms(comparison, "set." REAL_ORDERS ".{f32.f32,f16x2.f16x2} $0, $1, $1");
  forms(comparison, "set.le.{u16,s16,u32,s32}.{f16,bf16} $0, $1, $1");
  forms(comparison, "set.gtu.{f16.f16,ftz.f16.f16,bf16.f16,ftz.u32.f32,ftz.f16.f32,bf16x2.bf16x2} $0, $1, $1");
  forms(comparison, "set.ge.{u32,s32}.{f16x2,bf16x2} $0, $1, $1");
  forms(comparison, "set.gt.{and,or,xor}.{u32.s32,f16.f16,ftz.u32.f16x2,bf16x2.bf16x2} $0, $1, $1, {,!}given");
  forms(selection, "selp." SCALARS TWO ", given");
  forms(selection, "slct." SCALARS ".{s32,f32}" TWO ", $1");
  forms(selection, "slct.ftz.b32.f32" TWO ", $1");
  check_forms(MODERN);
}

TEST(conversions_of_integers) {
  forms(conversion, "cvt{,.sat}." ALL_INTEGERS "." ALL_INTEGERS CONVERT);
  forms(conversion, "cvt.{u8,s8,u16,s16}.{s8,u16} $b64, $b32");
  forms(conversion, "cvt" ROUNDED ".{f16,bf16,f32,f64}." ALL_INTEGERS CONVERT);
  forms(conversion, "cvt.rn.sat.{f16,f32,f64}.s32" CONVERT);
  forms(conversion, "cvt" WHOLE "." ALL_INTEGERS ".{f16,bf16,f32,f64}" CONVERT);
  forms(conversion, "cvt" WHOLE ".ftz.sat.{s32,u64}.f32" CONVERT);
  forms(pack_saturated, "cvt.pack.sat.{u,s}16.s32 $u32, $s32, $s32");
  forms(pack_saturated, "cvt.pack.sat.{u,s}{2,4,8}.s32.b32 $u32, $s32, $s32, $b32");
  check_forms(MODERN);
}

TEST(conversions_of_floats) {
  forms(conversion, "cvt{,.sat}.{f32.f16,f64.f16,f64.f32,f16.f16,f32.f32,f64.f64}" CONVERT);
  forms(conversion, "cvt.{f32.bf16,f64.bf16,bf16.bf16,ftz.f32.bf16,ftz.f32.f32,ftz.f64.f32}" CONVERT);
  forms(conversion, "cvt" WHOLE ".{f16.f16,bf16.bf16,f32.f32,f64.f64,ftz.f32.f32,sat.f32.f32}" CONVERT);
  forms(conversion, "cvt" ROUNDED "{,.sat}.{f16.f32,f16.f64,f32.f64,ftz.f16.f32,ftz.f32.f64}" CONVERT);
  forms(conversion, "cvt" ROUNDED ".{bf16.f32,bf16.f64,bf16.f16,f16.bf16,ftz.bf16.f32}" CONVERT);
  forms(conversion, "cvt.{rn,rz}{,.relu}{,.satfinite}.{f16,bf16,tf32}.f32" CONVERT);
  forms(conversion, "cvt.rna{,.satfinite}.tf32.f32" CONVERT);
  forms(conversion, "cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32 $0, $1, $1");
  forms(conversion, "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32 $0, $1, $1");
  forms(conversion, "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.{f16x2,bf16x2}" CONVERT);
  forms(conversion, "cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2}" CONVERT);
  check_forms(MODERN);
}

TEST(old_spellings) {
  forms(old_arithmetic, "{add,mul}.f32" TWO);
  forms(old_arithmetic, "mad.f{32,64}" THREE);
  forms(old_arithmetic, "{div.f64,add.f32.rz}" TWO);
  forms(old_arithmetic, "{rcp,sqrt}.f64" ONE);
  forms(old_approximation, "div.f32" TWO);
  forms(old_approximation, "{rcp.f32,sqrt.f32,rsqrt.f32,rsqrt.f64,sin.f32,cos.f32,lg2.f32,ex2.f32}" ONE);
  forms(old_comparison, "setp.lt.f32 $pred, $0, $0");
  forms(old_conversion, "cvt.{f32.f32,s32.f32.rpi}" CONVERT);
  forms(conversion, "cvt.{f32.f64.rn,f64.f32,s64.f32.rpi}" CONVERT);
  check_forms(".version 1.3 .target sm_13 .address_size 64\n");
}

TEST(every_opcode_has_a_case_for_each_type) {
  static const PtxOpcode *const families[] = {ptx_integer_opcodes, ptx_bit_opcodes,     ptx_float_opcodes,
                                              ptx_compare_opcodes, ptx_convert_opcodes, ptx_half_arithmetic_opcodes,
                                              ptx_video_opcodes,   ptx_move_opcodes};
  for (size_t i = 0; i < COUNT_OF(families); i++)
    for (const PtxOpcode *row = families[i]; row->name; row++) {
      unsigned seen = *types_seen(row->name, strlen(row->name)), missing = row->types & ~seen;
      if (!seen || missing)
        complain("%s%s has no case\n", row->name, missing ? ptx_types[trailing_zeros(missing)].name : "");
    }
  print_message("%u forms in %u kernels, %lu results\n", suite.forms, suite.kernels, suite.checks);
}

TEST(malformed_forms_are_refused) {
  static const char *const cases[][2] = {
      {"vadd.u32.u32.u32 r, r.b4, r", "one byte or half"},
      {"vadd4.u32.u32.u32 r, r.b8210, r, r", "a selector such as .b3210"},
      {"vadd2.u32.u32.u32 r.h2, r, r, r", "a selector such as .h10"},
      {"vadd2.u32.u32.u32 r, r.h1, r, r", "a selector such as .h10"},
      {"vadd4.u32.u32.u32.sat.add r, r, r, r", "does not support"},
      {"vmad.s32.s32.s32 r, -r, r, -r", "only one of"},
      {"add.u32 r, r.b0, r", "expected a register"},
      {"add.s32 r, -r, r", "expected a register"},
      {"add.rz.f16x2 r, r, r", "does not support"},
      {"cvt.rn.e4m3x2.f32 r, r, r", "does not support"},
      {"cvt.rn.satfinite.e2m1x2.f32 r, r, r", "does not support"},
      {"cvt.rs.f16x2.f32 r, r, r, r", "does not support"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char text[256];
    snprintf(text, sizeof text, MODERN ".entry k() { .reg .b32 r; %s; }", cases[i][0]);
    PtxModule *module = parse(text);
    Error error;
    assert_null(ptx_lower(module, module->kernels.at, &error));
    assert_error(&error, *cases[i][1] == 'd' ? ERROR_UNSUPPORTED : ERROR_MALFORMED, cases[i][1]);
    ptx_destroy(module);
  }
}

static void *run_all(void *failures) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integers),
      cmocka_unit_test(carries),
      cmocka_unit_test(bits),
      cmocka_unit_test(moves),
      cmocka_unit_test(video),
      cmocka_unit_test(floats),
      cmocka_unit_test(approximations),
      cmocka_unit_test(halves),
      cmocka_unit_test(comparisons),
      cmocka_unit_test(conversions_of_integers),
      cmocka_unit_test(conversions_of_floats),
      cmocka_unit_test(old_spellings),
      cmocka_unit_test(every_opcode_has_a_case_for_each_type),
      cmocka_unit_test(malformed_forms_are_refused),
  };
  *(int *)failures = cmocka_run_group_tests(tests, NULL, NULL);
  mpfr_free_cache();
  return NULL;
}

int main(int count, char **arguments) {
  void *library = dlopen(HEDDLE_JIT_LIBRARY, RTLD_NOW);
  if (!library) {
    print_error("%s\n", dlerror());
    return 1;
  }
  *(void **)&suite.compile = dlsym(library, JIT_ENTRY);
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, JIT_STACK_BYTES);
  pthread_t thread;
  int failures = 1;
  if (!pthread_create(&thread, &attributes, run_all, &failures)) pthread_join(thread, NULL);
  return failures;
}
