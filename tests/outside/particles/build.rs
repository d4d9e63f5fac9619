fn main() -> cuda_build::Result<()> {
    cuda_build::Build::new()
        .map_type("Spring", "crate::Spring")
        .instantiate("total_f32", "total<float>")
        .linked_kernels("particles", ["kernels/measure.cu", "kernels/step.cu", "kernels/spring.cu"])
}
