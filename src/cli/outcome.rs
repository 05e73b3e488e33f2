//! How a command ends, which is its exit status.

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Clean = 0,
    Findings = 1,
    /// It has already said why it could not do its job.
    Failed = 2,
}

impl Outcome {
    pub(super) fn findings_if(any: bool) -> Self {
        if any { Self::Findings } else { Self::Clean }
    }
}
