//! Runs a program as a user with no rights, in a container that allows no namespaces.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::confinement::{Access, environment};
use crate::base::error::refuse;
use crate::base::files::text_of;
use crate::process::batch;
use crate::process::launch::Launch;

/// It is run by root, with the user, the cache, the folder to write in, and the number of paths to
/// open up, then those paths and the command. Nothing outside the cache is touched.
const SCRIPT: &str = r#"user=$1 cache=$2 writable=$3 count=$4; shift 4
while [ $((count -= 1)) -ge 0 ]; do
    path=$1; shift
    case $path in "$cache"/*) ;; *) continue ;; esac
    [ -e "$path" ] && [ ! -L "$path" ] || continue
    chmod -R o+rX "$path"
    while [ "$path" != "$cache" ]; do path=${path%/*}; chmod o+x "$path"; done
done
[ -z "$writable" ] || chown -hR "$user" "$writable"
exec setpriv --reuid="$user" --regid="$user" --clear-groups --no-new-privs env -i "$@""#;

pub struct OtherUser {
    id: u32,
    cache: PathBuf,
}

impl OtherUser {
    pub fn find_working(id: u32, cache: PathBuf) -> Result<OtherUser> {
        let user = OtherUser { id, cache };
        let trial =
            user.confine(&Launch::new(vec!["true".into()], Path::new("/")), &Access::default());
        if let Err(account) = batch::run(&trial, Duration::from_secs(60))? {
            refuse!("--bot-user needs root and util-linux's setpriv, and a trial {account}");
        }
        Ok(user)
    }

    pub fn confine(&self, launch: &Launch, access: &Access) -> Launch {
        let paths = Vec::from_iter(
            access.readable.iter().chain(&access.writable).map(|path| text_of(path)),
        );
        let writable = access.writable.as_deref().map(text_of).unwrap_or_default();
        let mut argv = Vec::from(["/bin/sh", "-c", SCRIPT, "sh"].map(str::to_owned));
        argv.extend([self.id.to_string(), text_of(&self.cache), writable, paths.len().to_string()]);
        argv.extend(paths);
        argv.extend(
            environment(launch, access).into_iter().map(|(name, value)| format!("{name}={value}")),
        );
        argv.extend_from_slice(&launch.argv);
        Launch::new(argv, &launch.dir)
    }
}
