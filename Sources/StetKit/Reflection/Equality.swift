/// Compares two values of a type that need not be `Equatable`, by their parts. Where it cannot tell, they differ.
func areEqual(_ left: Any, _ right: Any, depthLeft: Int = 32) -> Bool {
  guard type(of: left) == type(of: right), depthLeft > 0 else { return false }
  if let left = left as? any Equatable { return left.equals(right) }
  func areEqualParts(_ left: Any, _ right: Any) -> Bool {
    areEqual(left, right, depthLeft: depthLeft - 1)
  }
  if let left = left as? [AnyHashable: Any], let right = right as? [AnyHashable: Any] {
    return left.count == right.count
      && left.allSatisfy { key, value in right[key].map { areEqualParts(value, $0) } == true }
  }
  let (leftParts, rightParts) = (Mirror(reflecting: left), Mirror(reflecting: right))
  guard leftParts.displayStyle != nil, leftParts.superclassMirror == nil,
    leftParts.children.count == rightParts.children.count
  else { return false }
  // A case of an enum that has no payload is known only by its name.
  guard !leftParts.children.isEmpty else { return "\(left)" == "\(right)" }
  return zip(leftParts.children, rightParts.children).allSatisfy {
    $0.label == $1.label && areEqualParts($0.value, $1.value)
  }
}

extension Equatable {
  fileprivate func equals(_ other: Any) -> Bool { self == other as? Self }
}
