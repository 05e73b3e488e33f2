//! The pool of threads that reads an app.

use rayon::ThreadPoolBuilder;

use crate::limits::PARSER_STACK_BYTES;

/// Each thread has the stack that Prism needs, so none has to be made for a file.
fn pool() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().stack_size(PARSER_STACK_BYTES)
}

/// For a server, whose own thread mostly waits for the client.
pub(super) fn start_beside_this_one() {
    // A program that calls us may have a pool already, which serves as well.
    let _ = pool().build_global();
}

/// Makes this thread one of the pool. It then works where it would wait, and one heap less is touched.
pub(super) fn start_with_this_one() {
    let _ = pool().use_current_thread().build_global();
}
