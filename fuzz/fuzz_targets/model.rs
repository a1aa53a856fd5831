//! Models as DOT and JSON, classes, and certificates.
#![no_main]

use mindfa::{Certificate, Classes, Model, Sample};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sample = Sample::from_strings(["0", "000", "110", "0101"], ["01", "11"]);
    if let Some(model) = Model::parse(text).ok().filter(|model| model.states() < 1000) {
        assert_eq!(Model::parse(&model.to_json()).unwrap(), model);
        Model::parse(&model.to_dot()).unwrap();
        model.mistakes(&sample);
        model.to_svg().ok();
    }
    if let Ok(classes) = Classes::parse(text) {
        assert_eq!(sample.clone().with_classes(&classes).len(), sample.len());
    }
    // A DRAT proof goes to another program.
    if let Some(certificate) = Certificate::from_json(text).ok().filter(|_| !text.contains("drat")) {
        assert!(certificate.verify(&sample).ok().is_none_or(|bound| bound <= 3));
    }
});
