//! Compiles and starts Java bots, which need each file named after its class, and a class with a
//! `main` method.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::installation;
use super::source_lists::existing_files;
use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::files::{
    extension_of, parent_folder, path_to_string, relative_slash_path, stem_of,
};
use crate::bots::cache;
use crate::bots::folder_files::copy_file;
use crate::bots::language::Language;
use crate::bots::setup_error::{BotSetupError, bot_setup_error};

/// The flags for the Java virtual machine. A small heap that grows on demand keeps a well-behaved
/// bot under the `--memory` limit.
const JAVA_FLAGS: [&str; 3] = ["-XX:+UseSerialGC", "-Xms16m", "-XX:-UsePerfData"];

/// The flag that JDKs 21 to 24 need in order to accept the newer forms of `main`.
const ENABLE_PREVIEW_FEATURES_FLAG: &str = "--enable-preview";

/// The first bytes of a class file that uses preview features: the magic number, and a special
/// minor version.
const PREVIEW_FEATURES_CLASS_FILE_HEADER: &[u8] = b"\xca\xfe\xba\xbe\xff\xff";

impl Toolchain<'_> {
    pub fn jvm_command(&self, job: &mut CommandWithReadablePaths) -> Result<Vec<String>> {
        let java = self.allow_tool_in_sandbox(job, &installation::find_on_path("java")?)?;
        Ok([java].into_iter().chain(JAVA_FLAGS.map(str::to_owned)).collect())
    }

    /// Returns the source files that `javac` reads when it compiles `main`.
    pub fn java_sources(
        &self,
        job: &mut CommandWithReadablePaths,
        main: &Path,
    ) -> Result<Vec<PathBuf>> {
        let nearby =
            WalkDir::new(source_root(main)).max_depth(8).into_iter().take(10_000).flatten();
        let mut classes =
            nearby.filter(|entry| Language::from_extension(entry.path()) == Some(Language::Java));
        if classes.all(|entry| entry.path() == main) {
            return Ok(Vec::new());
        }
        let scratch = cache::create_scratch_folder()?;
        let log = scratch.path().join("log");
        let mut compiler = self.compiler_command(job, Language::Java)?;
        compiler.extend(["-verbose".into(), "-Xstdout".into(), path_to_string(&log)]);
        self.run_javac(job, &compiler, &[main.to_owned()], scratch.path())?;
        let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let mut files =
            existing_files(&job.launch.dir, log.lines().filter_map(source_path_in_javac_line));
        files.retain(|file| !file.starts_with(scratch.path()));
        Ok(files)
    }

    pub fn run_javac(
        &self,
        job: &CommandWithReadablePaths,
        compiler: &[String],
        units: &[PathBuf],
        out: &Path,
    ) -> Result<()> {
        let search = [source_root(&units[0]), parent_folder(&units[0]).to_owned(), ".".into()];
        let search = std::env::join_paths(search).unwrap_or(".".into());
        let mut argv = compiler.to_vec();
        argv.extend([
            "-sourcepath".into(),
            path_to_string(search.as_ref()),
            "-d".into(),
            path_to_string(out),
        ]);
        for (number, unit) in units.iter().enumerate() {
            let class = required_class_name(unit);
            if class == stem_of(unit) && unit.extension() == Some("java".as_ref()) {
                argv.push(job.source_file_argument(unit));
            } else {
                // The file is copied under its class's name, which Java requires, because course
                // websites rename uploads.
                let renamed = out.join(format!(".{number}")).join(format!("{class}.java"));
                copy_file(unit, &renamed)?;
                argv.push(path_to_string(&renamed));
            }
        }
        match self.run_tool(job, argv.clone(), Some(out)) {
            Err(error)
                if error.downcast_ref().is_some_and(|BotSetupError(output)| {
                    output.contains(ENABLE_PREVIEW_FEATURES_FLAG)
                }) =>
            {
                let version =
                    self.run_tool(job, vec![argv[0].clone(), "--version".into()], None)?;
                let mut numbers = version.split(|c: char| !c.is_ascii_digit());
                let release = numbers.find(|number| !number.is_empty()).unwrap_or_default();
                argv.extend(
                    [ENABLE_PREVIEW_FEATURES_FLAG, "--release", release].map(str::to_owned),
                );
                self.run_tool(job, argv, Some(out)).map(drop)
            }
            outcome => outcome.map(drop),
        }
    }

    /// Returns the command that starts a compiled Java bot. It runs a class in `classes` that has a
    /// `main` method, preferably the class of the source file `main`.
    pub fn java_command(
        &self,
        job: &mut CommandWithReadablePaths,
        main: &Path,
        classes: &Path,
    ) -> Result<Vec<String>> {
        let files = WalkDir::new(classes).sort_by_file_name().into_iter().flatten();
        let files =
            files.map(walkdir::DirEntry::into_path).filter(|file| extension_of(file) == "class");
        let files: Vec<_> = files.map(|file| (fs::read(&file).unwrap_or_default(), file)).collect();
        let own_class = required_class_name(main);
        let mains = files.iter().filter_map(|(bytes, file)| Some((find_main_method(bytes)?, file)));
        let Some((form, file)) =
            mains.min_by_key(|&(form, file)| (stem_of(file) != own_class, form))
        else {
            return Err(bot_setup_error!(
                "{own_class}.java has no class with a main method. Add `public static void \
                 main(String[] args)`"
            ));
        };
        let mut command = self.jvm_command(job)?;
        if form == MainMethodSignature::Newer
            || files.iter().any(|(bytes, _)| bytes.starts_with(PREVIEW_FEATURES_CLASS_FILE_HEADER))
        {
            command.extend([
                "-XX:+IgnoreUnrecognizedVMOptions".into(),
                ENABLE_PREVIEW_FEATURES_FLAG.into(),
            ]);
        }
        let class = relative_slash_path(classes, &file.with_extension("")).replace('/', ".");
        Ok([command, vec!["-cp".into(), path_to_string(classes), class]].concat())
    }
}

/// The form in which a Java class declares its `main` method.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MainMethodSignature {
    /// The traditional form, `public static void main(String[])`.
    Classic,
    /// A `main` method that is not public, is not static, or has no arguments, as newer JDKs allow.
    Newer,
}

/// Parses a Java class file, and returns the form of its `main` method, if it has one. The file
/// format is in chapter 4 of the JVM specification.
fn find_main_method(class: &[u8]) -> Option<MainMethodSignature> {
    const PUBLIC_STATIC_ACCESS_FLAGS: usize = 0x9;
    const PRIVATE_ACCESS_FLAG: usize = 0x2;
    let mut rest = class.get(8..)?;
    let mut take = |length: usize| rest.split_off(..length);
    let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let count = number(take(2)?);
    let mut constants: Vec<&[u8]> = vec![&[]];
    while constants.len() < count {
        let tag = take(1)?[0];
        let length = match tag {
            1 => number(take(2)?),
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            5 | 6 => 8,
            _ => 4,
        };
        constants.push(take(length)?);
        // A long or a double takes up two entries of the class file's constant pool.
        constants.extend(matches!(tag, 5 | 6).then_some(&[][..]));
    }
    take(6)?;
    let interfaces = number(take(2)?);
    take(2 * interfaces)?;
    let mut forms = Vec::new();
    for _fields_then_methods in 0..2 {
        for _ in 0..number(take(2)?) {
            let flags = number(take(2)?);
            let name = *constants.get(number(take(2)?))?;
            let signature = *constants.get(number(take(2)?))?;
            for _attribute in 0..number(take(2)?) {
                let length = number(&take(6)?[2..]);
                take(length)?;
            }
            forms.extend(match signature {
                _ if name != b"main" || flags & PRIVATE_ACCESS_FLAG != 0 => None,
                b"([Ljava/lang/String;)V"
                    if flags & PUBLIC_STATIC_ACCESS_FLAGS == PUBLIC_STATIC_ACCESS_FLAGS =>
                {
                    Some(MainMethodSignature::Classic)
                }
                b"([Ljava/lang/String;)V" | b"()V" => Some(MainMethodSignature::Newer),
                _ => None,
            });
        }
    }
    forms.into_iter().min()
}

/// Returns the path of the source file that a line of `javac -verbose` output names. `javac` writes
/// the path either whole or as `[folder:name]`.
fn source_path_in_javac_line(line: &str) -> Option<String> {
    let (before, path) = line.split_once("FileObject[")?;
    let path = format!("{}.java", path.split_once(".java]")?.0);
    Some(match path.rsplit_once(':').filter(|_| before.ends_with("Directory")) {
        Some((folder, name)) => format!("{folder}/{name}"),
        None => path,
    })
}

/// Returns the root folder of a Java file's package, such as `src` for `src/a/b/C.java` in package
/// `a.b`.
pub fn source_root(file: &Path) -> PathBuf {
    let words = read_words_outside_braces(file);
    let package = words.iter().skip_while(|word| *word != "package").nth(1);
    let package = package.map(|name| PathBuf::from(name.replace('.', "/"))).unwrap_or_default();
    let folder = parent_folder(file);
    let depth = if folder.ends_with(&package) { package.iter().count() } else { 0 };
    folder.ancestors().nth(depth).unwrap_or(folder).to_owned()
}

/// Returns the name, without `.java`, that `javac` requires `file` to have. That is the name of its
/// public class, or else the file's own name made into a valid identifier.
fn required_class_name(file: &Path) -> String {
    const TYPE_KEYWORDS: [&str; 4] = ["class", "interface", "enum", "record"];
    const CLASS_MODIFIERS: [&str; 4] = ["final", "abstract", "sealed", "strictfp"];
    let mut words = read_words_outside_braces(file);
    words.retain(|word| !CLASS_MODIFIERS.contains(&word.as_str()));
    let public = words
        .windows(3)
        .find(|words| words[0] == "public" && TYPE_KEYWORDS.contains(&words[1].as_str()));
    let stem = stem_of(file);
    let is_identifier = stem.chars().all(is_identifier_char) && !stem.starts_with(char::is_numeric);
    match public {
        Some(words) => words[2].clone(),
        None if is_identifier => stem,
        None => format!("_{}", stem.replace(|c| !is_identifier_char(c), "_")),
    }
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn read_words_outside_braces(file: &Path) -> Vec<String> {
    words_outside_braces(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()))
}

/// Returns the words of Java source `text` that are outside all braces, comments and literals.
fn words_outside_braces(mut text: &str) -> Vec<String> {
    const COMMENT_AND_STRING_DELIMITERS: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut outer = String::new();
    let mut depth = 0;
    while let Some(c) = text.chars().next() {
        if let Some((start, end)) =
            COMMENT_AND_STRING_DELIMITERS.iter().find(|(start, _)| text.starts_with(start))
        {
            text = &text[start.len()..];
            while !text.is_empty() && !text.starts_with(end) {
                let is_escape = start == end && text.starts_with('\\');
                let mut letters = text.chars();
                letters.nth(usize::from(is_escape));
                text = letters.as_str();
            }
            text = text.strip_prefix(end).unwrap_or_default();
            outer.push(' ');
            continue;
        }
        depth += i64::from(c == '{') - i64::from(c == '}');
        outer.push(if depth == 0 && (is_identifier_char(c) || c == '.') { c } else { ' ' });
        text = &text[c.len_utf8()..];
    }
    outer.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn only_an_outer_public_class_names_its_file() {
        let text = "/* public class A */ package a.b; // public class B\n\
                    class C { char c = '}'; String s = \"\\\"}\"; public class D {} } public final class E {}";
        assert_eq!(
            words_outside_braces(text).join(" "),
            "package a.b class C public final class E"
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn no_file_panics(text in r#"[a{}/*"'\\\né ]{0,30}"#, class in prop::collection::vec(0..9_u8, 0..60)) {
            prop_assert!(words_outside_braces(&text).iter().all(|word| word.chars().all(is_identifier_char)));
            prop_assert!(find_main_method(&class).is_none());
        }
    }
}
