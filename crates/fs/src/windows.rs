use std::{
    fs::{self, File},
    io,
    os::windows::fs::OpenOptionsExt,
    path::Path,
};

use windows_permissions::{
    LocalBox, SecurityDescriptor,
    constants::{AccessRights, SeObjectType, SecurityInformation},
    utilities::current_process_sid,
    wrappers::SetSecurityInfo,
};

const FILE_SHARE_DELETE: u32 = 4;
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const ERROR_INVALID_FUNCTION: i32 = 1;
const ERROR_NOT_SUPPORTED: i32 = 50;

/// Creates a file for writing, for its owner alone. It must not exist yet.
pub fn create_private(path: &Path) -> io::Result<File> {
    let rights = AccessRights::GenericWrite | AccessRights::GenericRead | AccessRights::WriteDac;
    // The file is not shared, so nobody can open it before it has its access list.
    let mut options = File::options();
    options.write(true).create_new(true).access_mode(rights.bits()).share_mode(FILE_SHARE_DELETE);
    let file = options.open(path)?;
    keep_to_owner(&file).inspect_err(|_| _ = fs::remove_file(path)).map(|()| file)
}

/// Creates the folder and its missing parents, for their owner alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists());
    let missing: Vec<_> = missing.collect();
    fs::create_dir_all(folder)?;
    let mut options = File::options();
    options.access_mode((AccessRights::ReadControl | AccessRights::WriteDac).bits());
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    missing.into_iter().try_for_each(|folder| keep_to_owner(&options.open(folder)?))
}

/// Stops others from opening a file, or whatever is later created in a folder.
pub fn keep_to_owner(file: &File) -> io::Result<()> {
    // Nothing is inherited from above, and the user and the system have every right.
    let text = format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", current_process_sid()?);
    let descriptor: LocalBox<SecurityDescriptor> = text.parse()?;
    let (kind, part) = (
        SeObjectType::SE_FILE_OBJECT,
        SecurityInformation::Dacl | SecurityInformation::ProtectedDacl,
    );
    let set =
        SetSecurityInfo(&mut file.try_clone()?, kind, part, None, None, descriptor.dacl(), None);
    match set.as_ref().map_err(io::Error::raw_os_error) {
        // FAT has no access lists.
        Err(Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED)) => Ok(()),
        _ => set,
    }
}

/// Waits for other commands that change the folder, and keeps them waiting until the result is dropped.
/// Windows cannot lock a folder, so a file in it stands for it.
pub fn lock_folder(folder: &Path) -> Option<File> {
    File::create(folder.join(".byname.lock")).ok().filter(|file| file.lock().is_ok())
}

/// Makes a file's content survive a power cut.
pub fn sync(file: &File) -> io::Result<()> {
    file.sync_data()
}

/// Makes a folder's names survive a power cut. Some folders cannot be opened or synced at all, which is
/// no failure of the write.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let opened = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder);
    _ = opened.and_then(|folder| folder.sync_all());
    Ok(())
}

/// Windows has no such limit.
pub fn raise_file_limit(_wanted: u32) -> u32 {
    u32::MAX
}
