//! Images of several files, as far as they need no nvcc.

use cuda_build::ErrorKind::{InvalidInput, StalePtx};
use libtest_mimic::Trial;

use crate::project::{Project, assert_contains};

/// Written by nvcc 12.0 from the files beside it. `tests/handles` runs it.
const PTX: &str = include_str!("linked/linked.ptx");

pub fn trials() -> Vec<Trial> {
    crate::trials![one_checked_in_file_stands_for_all_the_sources, an_image_needs_a_source,]
}

pub fn write_sources(project: &Project) {
    project.write("linked/a.cu", include_str!("linked/a.cu"));
    project.write("linked/b.cu", include_str!("linked/b.cu"));
    project.write("linked/shared.cuh", include_str!("linked/shared.cuh"));
}

fn one_checked_in_file_stands_for_all_the_sources() {
    let mut project = Project::new();
    write_sources(&project);
    project.set("CUDA_WRAP_NO_NVCC", "1").write("linked/linked.ptx", PTX);
    project.build(&["linked_image:linked|linked"]);
    assert_eq!(project.output("linked.image"), PTX);
    project.build(&["flag:-rdc=true", "linked_image:linked|linked/a.cu|linked/b.cu"]);

    project.fail(&["exclude:b.cu", "linked_image:linked|linked"], StalePtx);
    project.write("linked/b.cu", "");
    assert_contains(&project.fail(&["linked_image:linked|linked"], StalePtx), "linked/a.cu, linked/b.cu");
}

fn an_image_needs_a_source() {
    assert_contains(&Project::new().fail(&["linked_image:k|"], InvalidInput), "no sources");
}
