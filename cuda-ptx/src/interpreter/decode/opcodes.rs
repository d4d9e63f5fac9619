//! Every opcode of PTX, and what is done with it.

use super::{Decoder, Refusal, Result, invalid, lists};
use crate::interpreter::code::Operation;

/// The newer tensor cores, some of the texture instructions, newer uses of clusters and two of the video instructions.
const UNSUPPORTED_OPCODES: &str = "wgmma tcgen05 setmaxnreg tensormap \
    sured istypep clusterlaunchcontrol multimem vmad vset";

/// Modifiers that put an instruction out of scope.
fn is_unsupported(opcode: &str, modifier: &str) -> bool {
    matches!(modifier, "e2m1x2" | "e2m3x2" | "e3m2x2" | "ue8m0x2" | "f32x2" | "oob")
        || (matches!(opcode, "st" | "red") && matches!(modifier, "async" | "bulk"))
}

impl Decoder<'_> {
    pub(super) fn by_opcode(&mut self) -> Result {
        if self.modifiers.iter().any(|modifier| is_unsupported(self.instruction.opcode, modifier)) {
            return Err(Refusal::Unsupported);
        }
        match self.instruction.opcode {
            "add" | "sub" | "mul" | "mad" | "div" if self.has_float_type() => self.float_arithmetic(),
            "min" | "max" if self.has_float_type() => self.float_extreme(),
            "abs" | "neg" if self.has_float_type() => self.float_sign(),
            "fma" | "rcp" | "sqrt" => self.float_arithmetic(),
            "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => self.approximation(),
            "copysign" => self.copy_sign(),
            "testp" => self.test_class(),

            "add" | "sub" | "addc" | "subc" => self.add(),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.multiply(),
            "div" | "rem" => self.divide(),
            "min" | "max" => self.extreme(),
            "abs" | "neg" => self.sign(),
            "sad" => self.absolute_difference(),
            "dp4a" | "dp2a" => self.dot_product(),
            "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" => self.scalar_video(),
            "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" => self.video(),
            "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => self.video(),

            "and" | "or" | "xor" | "not" | "cnot" => self.logic(),
            "lop3" => self.truth_table(),
            "shl" | "shr" => self.shift(),
            "shf" => self.funnel_shift(),
            "popc" | "clz" | "brev" => self.whole_word(),
            "bfind" => self.find_top_bit(),
            "fns" => self.find_nth_bit(),
            "bfe" => self.extract_field(),
            "bfi" => self.insert_field(),
            "bmsk" => self.bit_mask(),
            "szext" => self.extend(),
            "prmt" => self.permute(),

            "setp" => self.set_predicate(),
            "set" => self.set(),
            "selp" => self.select(),
            "slct" => self.select_by_sign(),
            "cvt" => self.convert(),

            "mov" => self.mov(),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "atom" | "red" => self.atomic(),
            "tex" | "tld4" => self.texture(),
            "txq" | "suq" => self.query(),
            "suld" | "sust" => self.surface(),
            "cp" => self.copy(),
            "cvta" => self.convert_address(),
            "isspacep" => self.is_in_space(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(),

            "mma" => self.mma(),
            "wmma" => self.wmma(),
            "ldmatrix" | "stmatrix" => self.move_rows(),
            "movmatrix" => self.transpose(),

            "bra" => self.branch(),
            "brx" => self.branch_table(),
            "call" => self.call(),
            "ret" => self.bare(Operation::Return),
            "exit" => self.bare(Operation::Exit),
            "trap" | "brkpt" => self.bare(Operation::Trap),
            "nanosleep" => self.sleep(),

            "bar" | "barrier" => self.barrier(),
            "mbarrier" => self.memory_barrier(),
            "mapa" => self.map_address(),
            "getctarank" => self.rank_of_address(),
            "griddepcontrol" => match self.required("wait launch_dependents")? {
                "wait" => self.bare(Operation::WaitForEarlierKernel),
                _ => self.counted(0).map(drop),
            },
            "shfl" => self.shuffle(),
            "vote" => self.vote(),
            "match" => self.match_values(),
            "redux" => self.reduce(),
            "elect" => self.elect(),
            "activemask" => self.active_mask(),

            "membar" | "fence" => {
                self.modifiers.clear();
                self.emit(Operation::Fence(self.scope()));
                Ok(())
            }
            // There are no caches, so hints have nothing to do.
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "createpolicy" | "pmevent" => {
                self.modifiers.clear();
                Ok(())
            }
            opcode if lists(UNSUPPORTED_OPCODES, opcode) => Err(Refusal::Unsupported),
            _ => invalid("syntax error: not a name of any known instruction"),
        }
    }
}
