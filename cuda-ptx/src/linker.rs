//! The linker as the driver offers it: inputs are checked as they come.

use crate::ptx::{Inputs, LoadErrorKind, inputs_in};
use crate::{ImageKind, LoadError, Program};

/// Joins separately compiled code into the text of one module.
#[derive(Debug)]
pub struct Linker {
    inputs: Inputs,
    driver_version: u32,
}

impl Linker {
    /// Starts a link as a driver of `driver_version` (such as 13000) does.
    #[must_use]
    pub fn new(driver_version: u32) -> Self {
        Self { inputs: Inputs::default(), driver_version }
    }

    /// Adds PTX, a fatbin, a cubin, an object file or an archive. An input that is refused changes nothing.
    pub fn add(&mut self, image: &[u8]) -> Result<(), LoadError> {
        let (kind, inputs) = (ImageKind::of(image)?, inputs_in(image)?);
        if kind == (ImageKind::Cubin { linked: true }) {
            return Err(LoadError::new(
                LoadErrorKind::NoBinary,
                "the cubin is not relocatable; compile it with -rdc=true",
            ));
        } else if kind == ImageKind::Object && inputs.is_empty() {
            let log = "the object file has no relocatable device code; compile it with -rdc=true";
            return Err(LoadError::new(LoadErrorKind::InvalidImage, log));
        }
        inputs.texts.iter().try_for_each(|text| Program::check_link_input(text, self.driver_version))?;
        self.inputs.append(inputs)
    }

    /// Returns PTX that [`Program::parse`] accepts. More inputs may be added afterwards.
    pub fn finish(&self) -> Result<String, LoadError> {
        let text = self.inputs.link()?;
        Program::parse(&text, self.driver_version).map(|_| text)
    }
}
