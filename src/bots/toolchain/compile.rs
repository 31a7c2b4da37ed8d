//! Builds C, C++, Rust and Java sources, once for each version of their files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::imports::with_imports;
use super::language::Language;
use super::recipe::{Layout, sources_under};
use super::{Job, Toolchain, cache, explain, installation, text_of, unfit};
use crate::base::files::{folder_of, name_of, stem_of};

/// A small heap that grows on demand keeps an honest bot under `--memory`.
const JAVA_FLAGS: [&str; 3] = ["-XX:+UseSerialGC", "-Xms16m", "-XX:-UsePerfData"];

const JAVAC_ON_A_BOM: &str = r"illegal character: '\ufeff'";

impl Toolchain<'_> {
    /// The command that runs `main` once it is built.
    pub(super) fn compile(
        &self,
        job: &mut Job,
        language: Language,
        main: &Path,
        layout: Layout,
    ) -> Result<Vec<String>> {
        let (compiler, flags): (&str, &[&str]) = match language {
            Language::C => ("cc", &["-O2", "-pthread"]),
            Language::Cpp => ("c++", &["-O2", "-pthread", "-std=c++20"]),
            Language::Rust => ("rustc", &["-O", "--edition=2021", "--crate-name=bot"]),
            _ => ("javac", &["-encoding", "UTF-8", "-proc:none"]),
        };
        let compiler = self.admit(job, &installation::find(compiler)?)?;

        let main = &folder_of(main).canonicalize()?.join(name_of(main));
        let mut files = with_imports(main);
        if layout == Layout::Folder {
            files.extend(sources_under(&job.launch.dir));
        }
        files.sort();
        files.dedup();
        let mut key = format!(
            "build {main:?} {compiler} {flags:?} {:?} {}",
            job.launch.env,
            self.confinement.is_some()
        );
        for file in &files {
            key += &format!(" {file:?} {}", cache::digest(file)?);
        }
        // `javac` finds the classes that a file uses; a neighbour that it only seems to use may clash with it.
        let is_alone =
            language == Language::Rust || (language == Language::Java && layout != Layout::Folder);
        let units = units(language, main, if is_alone { &[] } else { &files });

        let built = cache::entry(&key, |out| {
            let mut argv: Vec<String> =
                [compiler.as_str()].iter().chain(flags).map(|&word| word.to_owned()).collect();
            // Relative names keep the compiler's messages short; `./` keeps a name from being taken for a flag.
            argv.extend(units.iter().map(|unit| {
                text_of(&Path::new(".").join(unit.strip_prefix(&job.launch.dir).unwrap_or(unit)))
            }));
            argv.extend(match language {
                Language::Java => vec!["-d".into(), text_of(out)],
                Language::C => vec!["-o".into(), text_of(&out.join("bot")), "-lm".into()],
                _ => vec!["-o".into(), text_of(&out.join("bot"))],
            });
            self.build(job, argv, out).map_err(|error| {
                let fix = match error.to_string().contains(JAVAC_ON_A_BOM) {
                    true => " until it is saved as UTF-8 without a byte-order mark (BOM)",
                    false => "",
                };
                let compiler = name_of(Path::new(&compiler));
                explain(error, &format!("{} does not compile{fix}: {compiler}", name_of(main)))
            })
        })?;

        job.readable.push(built.clone());
        if language != Language::Java {
            return Ok(vec![text_of(&built.join("bot"))]);
        }
        let class = main_class(&built, &stem_of(main))
            .ok_or_else(|| unfit!("{} has no class with a main method", name_of(main)))?;
        Ok([self.java(job)?, vec!["-cp".into(), text_of(&built), class]].concat())
    }

    pub(super) fn java(&self, job: &mut Job) -> Result<Vec<String>> {
        let java = self.admit(job, &installation::find("java")?)?;
        Ok([java].into_iter().chain(JAVA_FLAGS.map(str::to_owned)).collect())
    }
}

/// The files to hand to the compiler. The others are found by it, or are programs of their own.
fn units(language: Language, main: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let text = |file: &Path| {
        String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
    };
    let is_included = |file: &Path| {
        files.iter().any(|other| text(other).contains(&format!("include \"{}\"", name_of(file))))
    };
    let has_main = |file: &Path| text(file).replace(char::is_whitespace, "").contains("intmain(");
    let is_unit =
        |file: &&PathBuf| language == Language::Java || !(has_main(file) || is_included(file));
    let others = files
        .iter()
        .filter(|file| *file != main && Language::of(file) == Some(language))
        .filter(is_unit);
    [main.to_owned()].into_iter().chain(others.cloned()).collect()
}

/// A class with a `main` method, by preference the one named like its file.
fn main_class(classes: &Path, stem: &str) -> Option<String> {
    let has_main = |file: &Path| {
        let bytes = std::fs::read(file).unwrap_or_default();
        [&b"\x00\x04main"[..], b"([Ljava/lang/String;)V"]
            .iter()
            .all(|constant| memchr::memmem::find(&bytes, constant).is_some())
    };
    let files = WalkDir::new(classes)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let file = files
        .map(walkdir::DirEntry::into_path)
        .filter(|file| has_main(file))
        .min_by_key(|file| stem_of(file) != stem)?;
    Some(text_of(&file.strip_prefix(classes).ok()?.with_extension("")).replace('/', "."))
}
