//! The least that any reader on these parsers must do: read and parse each file, and write the document's bytes.

use std::cell::RefCell;
use std::io::Write;
use std::time::Instant;

use rayon::prelude::*;
use sqlparser::dialect::GenericDialect;
use sqlparser::tokenizer::Tokenizer;

/// The floor runs in a fresh process, as laranex does, and times itself from inside.
pub(crate) const FLAG: &str = "--floor";

/// The arguments are a file that lists the files to parse, and how many bytes to write. Gives milliseconds.
pub(crate) fn run(arguments: &[String]) -> f64 {
    let (list, bytes) = (std::fs::read_to_string(&arguments[0]).unwrap(), arguments[1].parse::<usize>().unwrap());
    let (paths, started) = (list.lines().collect::<Vec<_>>(), Instant::now());
    if let [one] = paths[..] {
        parse(one);
    } else {
        paths.par_iter().with_max_len(1).for_each(|path| parse(path));
    }
    if bytes > 0 {
        let mut file = atomic_write_file::AtomicWriteFile::open(format!("{}.out", arguments[0])).unwrap();
        let block = vec![b' '; 1 << 16];
        (0..bytes).step_by(block.len()).for_each(|at| file.write_all(&block[..block.len().min(bytes - at)]).unwrap());
        file.commit().unwrap();
    }
    started.elapsed().as_secs_f64() * 1e3
}

fn parse(path: &str) {
    thread_local!(static PARSER: RefCell<tree_sitter::Parser> = RefCell::default());
    let text = std::fs::read_to_string(path).unwrap_or_default();
    if path.strip_suffix(".sql").is_some() {
        let _ = std::hint::black_box(Tokenizer::new(&GenericDialect, &text).tokenize_with_location());
        return;
    }
    if !path.ends_with("schema.rb") {
        std::hint::black_box(ruby_prism::parse(text.as_bytes()));
        return;
    }
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&tree_sitter_ruby::LANGUAGE.into()).unwrap();
        std::hint::black_box(parser.parse(&text, None));
    });
}
