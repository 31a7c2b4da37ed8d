//! Ordinary things that programs do with files. Each must come to the number 7.

use Language::{C, Java, Node, Python};

#[derive(Clone, Copy)]
pub enum Language {
    Python,
    C,
    Java,
    Node,
}

pub struct Habit {
    /// Completes "a bot that ...".
    pub name: &'static str,
    pub language: Language,
    /// A shell script that makes the project's files.
    pub setup: &'static str,
    /// The body of a function that returns the number.
    pub code: &'static str,
}

const ONE_FILE: &str = "echo 7 > w.txt";
const NESTED: &str = "mkdir -p nets/run; echo 7 > nets/run/w.pt";
const DATED: &str = "mkdir nets; echo 1 > nets/a; echo 7 > nets/b; echo 2 > nets/c; \
    touch -d 2020-01-01 nets/a nets/c; touch -d 2020-06-01 nets/b";

pub const HABITS: &[Habit] = &[
    Habit {
        name: "walks a folder",
        language: Python,
        setup: NESTED,
        code: "return sum(int(Path(top, f).read_text()) for top, _, files in os.walk('nets') for f in files)",
    },
    Habit {
        name: "searches with a recursive glob",
        language: Python,
        setup: NESTED,
        code: "return sum(int(file.read_text()) for file in Path().rglob('*.pt'))",
    },
    Habit {
        name: "chooses the newest file",
        language: Python,
        setup: DATED,
        code: "return open(max(glob.glob('nets/*'), key=os.path.getmtime)).read()",
    },
    Habit {
        name: "chooses the newest folder",
        language: Python,
        setup: "mkdir -p runs/a runs/b runs/c; echo 1 > runs/a/w; echo 7 > runs/b/w; echo 2 > runs/c/w; \
            touch -d 2020-01-01 runs/a runs/c; touch -d 2020-06-01 runs/b",
        code: "assert os.path.getmtime('runs/a') < os.path.getmtime('runs/b') - 1000\n\
            return open(max(glob.glob('runs/*'), key=os.path.getmtime) + '/w').read()",
    },
    Habit {
        name: "updates a database",
        language: Python,
        setup: r#"python3 -c 'import sqlite3; sqlite3.connect("b.db").executescript("create table w(v); insert into w values(7)")'"#,
        code: "import sqlite3\nbook = sqlite3.connect('b.db')\nbook.execute('pragma journal_mode=wal')\n\
            book.execute('insert into w values(0)')\nbook.commit()\n\
            return book.execute('select sum(v) from w').fetchone()[0]",
    },
    Habit {
        name: "writes a log",
        language: Python,
        setup: "mkdir logs; echo old > logs/bot.log",
        code: "import logging\nlogging.basicConfig(filename='logs/bot.log')\nlogging.error('up')\nreturn 7",
    },
    Habit {
        name: "saves by renaming a new file",
        language: Python,
        setup: ONE_FILE,
        code: "Path('new').write_text(open('w.txt').read())\nos.replace('new', 'w.txt')\nreturn open('w.txt').read()",
    },
    Habit {
        name: "renames a folder",
        language: Python,
        setup: NESTED,
        code: "if os.path.exists('nets'): os.rename('nets', 'old')\nreturn open('old/run/w.pt').read()",
    },
    Habit {
        name: "starts a pool",
        language: Python,
        setup: ":",
        code: "import multiprocessing\nwith multiprocessing.get_context('spawn').Pool(2) as pool:\n    \
            return sum(pool.map(abs, [3, -4]))",
    },
    Habit {
        name: "rewrites a resolved path",
        language: Python,
        setup: ONE_FILE,
        code: "file = Path('w.txt').resolve()\nfile.write_text(file.read_text() + ' ')\nreturn file.read_text()",
    },
    Habit {
        name: "keeps a cache that is checked by date",
        language: Python,
        setup: "echo 1 > cache; touch -d 2020-01-01 cache; echo 7 > w.txt",
        code: "if os.path.getmtime('cache') < os.path.getmtime('w.txt'): shutil.copy('w.txt', 'cache')\n\
            return open('cache').read()",
    },
    Habit {
        name: "tests for a flag file",
        language: Python,
        setup: "touch use_net",
        code: "return 7 if os.path.isfile('use_net') and not os.path.islink('use_net') else 0",
    },
    Habit {
        name: "follows a link to the latest checkpoint",
        language: Python,
        setup: "mkdir nets; echo 3 > nets/4; ln -s nets/4 latest",
        code: "return int(open('latest').read()) + int(Path('latest').resolve().name)",
    },
    Habit {
        name: "imports a module by a computed name",
        language: Python,
        setup: "mkdir lib; echo 'W = 7' > lib/net_7.py",
        code: "sys.path.append(os.path.join(os.path.dirname(__file__), 'lib'))\nreturn __import__('net_%d' % 7).W",
    },
    Habit {
        name: "runs a helper script",
        language: Python,
        setup: "printf '#!/bin/sh\\ncat w.txt\\n' > helper; chmod 744 helper; echo 7 > w.txt",
        code: "os.chmod('helper', os.stat('helper').st_mode | 0o055)\nreturn subprocess.check_output('./helper')",
    },
    Habit {
        name: "empties a scratch folder",
        language: Python,
        setup: "mkdir scratch; touch scratch/old",
        code: "shutil.rmtree('scratch')\nos.mkdir('scratch')\nreturn 7 + len(os.listdir('scratch'))",
    },
    Habit {
        name: "copies a folder to a temporary one",
        language: Python,
        setup: NESTED,
        code: "import tempfile\nwith tempfile.TemporaryDirectory() as to:\n    subprocess.run(['cp', '-r', 'nets', to])\n    \
            return open(to + '/nets/run/w.pt', 'r+').read()",
    },
    Habit {
        name: "reads a hidden file",
        language: Python,
        setup: "echo 7 > .env",
        code: "return Path(__file__).with_name('.env').read_text()",
    },
    Habit {
        name: "reads a file that may be missing",
        language: C,
        setup: ONE_FILE,
        code: r#"return number_in("w.txt");"#,
    },
    Habit {
        name: "counts the regular files in a folder",
        language: C,
        setup: "mkdir books; cd books; touch 1 2 3 4 5 6 7; cd ..",
        code: r#"int n = 0; DIR *d = opendir("books"); for (struct dirent *e; d && (e = readdir(d));) n += e->d_type == DT_REG; return n;"#,
    },
    Habit {
        name: "maps a table to write in it",
        language: C,
        setup: "echo 7a > table",
        code: r#"char *t = mmap(0, 2, PROT_READ | PROT_WRITE, MAP_SHARED, open("table", O_RDWR | O_NOFOLLOW), 0); t[1]++; return t[0] - '0';"#,
    },
    Habit {
        name: "goes by a file's size, from another folder",
        language: C,
        setup: "mkdir data; echo 123456 > data/w",
        code: r#"struct stat s; return chdir("data") || lstat("w", &s) ? 0 : s.st_size;"#,
    },
    Habit {
        name: "walks a tree in Java",
        language: Java,
        setup: NESTED,
        code: r#"return Files.readString(Files.walk(Path.of("nets")).filter(p -> Files.isRegularFile(p, LinkOption.NOFOLLOW_LINKS)).findAny().get());"#,
    },
    Habit {
        name: "chooses the newest file in Java, and logs beside it",
        language: Java,
        setup: DATED,
        code: r#"File best = java.util.Collections.max(java.util.List.of(new File("nets").listFiles()), java.util.Comparator.comparing(File::lastModified));
            Files.writeString(best.toPath().toRealPath().resolveSibling("../log"), "up"); return Files.readString(best.toPath());"#,
    },
    Habit {
        name: "asks Node which entries are files",
        language: Node,
        setup: NESTED,
        code: r#"return fs.readFileSync("nets/run/" + fs.readdirSync("nets/run", { withFileTypes: true }).find((it) => it.isFile()).name);"#,
    },
    Habit {
        name: "has a module that writes beside itself",
        language: Node,
        setup: r#"mkdir lib; echo 0 > lib/count; echo 'require("fs").writeFileSync(__dirname + "/count", "1"); module.exports = 7' > lib/book.js"#,
        code: r#"return require("./lib/book.js");"#,
    },
    Habit {
        name: "requires an installed package that git ignores",
        language: Node,
        setup: "mkdir -p node_modules/seven; echo 'module.exports = 7' > node_modules/seven/index.js; echo node_modules > .gitignore",
        code: r#"return require("seven");"#,
    },
    Habit {
        name: "has a workspace package that writes beside itself",
        language: Node,
        setup: r#"mkdir core node_modules; ln -s ../core node_modules/core; echo node_modules > .gitignore
            echo 'require("fs").writeFileSync(__dirname + "/count", "1"); module.exports = 7' > core/index.js"#,
        code: r#"return require("core");"#,
    },
    Habit {
        name: "keeps its weights under results/",
        language: Python,
        setup: "mkdir -p results/1; echo 7 > results/1/w; ln -s 1 results/latest",
        code: "return sum(int(open(file).read()) for file in glob.glob('results/latest/*'))",
    },
];
