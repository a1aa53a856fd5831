//! Every command in the manual runs.

use crate::support::{Folder, installed, root};

/// Runs each page's `sh` blocks in order, in a folder that holds only `instances`. Commands that
/// install or build stand in `console` blocks, and `.ci/run` runs those on the debug build.
#[test]
fn every_command_in_the_manual_runs() {
    let pages = ["docs", "encodings", "instances"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(root().join(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    let mut blocks = 0;
    for page in pages
        .chain([root().join("README.md")])
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
    {
        let folder = Folder::new();
        folder.run(&format!("cp -r '{}' .", root().join("instances").display())).exits(0);
        for block in std::fs::read_to_string(&page)
            .unwrap()
            .split("```sh\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            if ["cadical", "minisat", "fstcompile"]
                .iter()
                .all(|tool| !block.split([' ', '\n', '\'']).any(|word| word == *tool) || installed(tool))
            {
                let ran = folder.run(block);
                assert_eq!(ran.code, 0, "{}:\n{block}\n{}", page.display(), ran.err);
                blocks += 1;
            }
        }
    }
    assert!(blocks > 10);
}
