title: Tell a missing middle name from an empty one
variant: nullability
claim: "`MiddleName` can now return null, but Badge.cs reads its `Length` without a check."
changed:
  path: People/Profile.cs
  text: |
    using System.Collections.Generic;

    namespace People;

    public class Profile
    {
        private readonly Dictionary<string, string> fields = new();

        public void Set(string key, string value) => fields[key] = value;

        public string MiddleName()
        {
            return fields.TryGetValue("middle", out var name) ? name : "";
        }
    }
  from: '? name : "";'
  to: "? name : null;"
caller:
  path: People/Badge.cs
  text: |
    namespace People;

    public static class Badge
    {
        public static string Initial(Profile profile)
        {
            var middle = profile.MiddleName();
            return middle.Length == 0 ? "" : $"{middle[0]}.";
        }
    }
  fault: "var middle = profile.MiddleName();\n        return middle.Length == 0"
  twin:
    from: "middle.Length == 0"
    to: "string.IsNullOrEmpty(middle)"
