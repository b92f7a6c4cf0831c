import Foundation

enum JSONMembers {
  /// The members that are not null, as in `theme.accent`. The elements of an array share their paths.
  static func paths(in json: Data) -> Set<String> {
    var paths: Set<String> = []
    var waiting = [(path: "", value: try? JSONSerialization.jsonObject(with: json))]
    while let (path, value) = waiting.popLast() {
      waiting += (value as? [Any] ?? []).map { (path, $0) }
      for (name, member) in value as? [String: Any] ?? [:] where !(member is NSNull) {
        let inner = path.isEmpty ? name : path + "." + name
        paths.insert(inner)
        waiting.append((inner, member))
      }
    }
    return paths
  }
}
