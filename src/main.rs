//! The `laranex` binary.

mod allocator;

fn main() -> std::process::ExitCode {
    allocator::install();
    laranex::run()
}
