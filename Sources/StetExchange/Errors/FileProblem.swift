import StetDrafts
import StetEngine

/// Why a file cannot be opened, read or written.
package enum FileProblem: Cause {
  case unreadable(name: String, error: String)
  case notUTF8File(name: String)
  case notRegular(name: String)
  case unwritable(name: String, error: String)
  case writeFailed(name: String, error: String)
  case spoolFull(error: String)
  case overwritesDatabase(name: String)
  case pathHoldsNUL
  case ownedByDatabase(name: String)
  case noTemporaryFile(error: String)
  case noFormat(path: String)
  case markInJSON
  case onlyForCSV(word: String)
  case wouldReplace(name: String, command: String)
  case changedWhileWriting(name: String)
  case besideDatabase(name: String)
  case exportNotRemembered(name: String, cause: Refusal?)
  case entityAsSQL(table: String)
  case unsavedKeysAsSQL(table: String)
  case nothingToInsert
  case tooLarge(name: String, limit: Int)

  package var description: String {
    switch self {
    case .unreadable(let name, let error): "cannot read \(name): \(error); check the path"
    case .notUTF8File(let name): "\(name) is not UTF-8; save it again as UTF-8"
    case .notRegular(let name): "\(name) is not a regular file; give the path of one"
    case .unwritable(let name, let error): "cannot write \(name): \(error); check the path"
    case .writeFailed(let name, let error):
      "cannot write \(name): \(error); it is as it was, so mend that and try again"
    case .spoolFull(let error): "the output does not fit in a temporary file (\(error)); set TMPDIR"
    case .overwritesDatabase(let name):
      "\(name) is a database, which this would overwrite; name a new file"
    case .pathHoldsNUL: "a path cannot hold a NUL byte; remove it"
    case .ownedByDatabase(let name): "\(name) belongs to the open database; choose another path"
    case .noTemporaryFile(let error):
      "cannot make a temporary file: \(error); set TMPDIR to a folder that you may write to"
    case .noFormat(let path):
      "\(path) names no format; end it in .csv, .tsv, .json, .jsonl, .xlsx or .sql"
    case .onlyForCSV(let word): "\(word) is only for CSV and TSV; leave it out"
    case .wouldReplace(let name, let command):
      "\(name) exists, and has been edited or was not written by \(command); "
        + "choose another name, or replace it with \(command)!"
    case .changedWhileWriting(let name):
      "\(name) was saved by another program meanwhile, and stays as it is; choose another name"
    case .besideDatabase(let name): "\(name) belongs to a database beside it; choose another path"
    case .exportNotRemembered(let name, let cause):
      "stet cannot remember this export (\(cause?.gist ?? "neither XDG_STATE_HOME nor HOME is set")); "
        + "keep a copy of \(name), and give that after against when you import the edited file"
    case .entityAsSQL(let table):
      "\(table) is an entity, whose records are more than rows of one table; export to .json, or start stet with --plain"
    case .unsavedKeysAsSQL(let table):
      "rows of \(table) hold keys such as new1, which only a save gives; save them first, or use diff sql"
    case .nothingToInsert:
      "an INSERT cannot give any of those fields; list one that is not generated"
    case .markInJSON: "JSON must not start with a byte-order mark; leave out bom"
    case .tooLarge(let name, let limit):
      "\(name) is past the limit of \(limit >> 20) MiB; check that it is the right file"
    }
  }
}

extension Refusal {
  package init(_ problem: FileProblem) {
    self.init(cause: problem)
  }
}
