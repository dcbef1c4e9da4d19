title: Avoid copying the tag list
variant: ownership
claim: "`tags()` now returns a read-only view, but Exporter.java sorts that list in place, which throws UnsupportedOperationException."
changed:
  path: src/main/java/blog/Post.java
  text: |
    package blog;

    import java.util.*;

    public class Post {
        private final List<String> tags = new ArrayList<>();

        public void addTag(String tag) {
            tags.add(tag);
        }

        public List<String> tags() {
            return new ArrayList<>(tags);
        }
    }
  from: "return new ArrayList<>(tags);"
  to: "return Collections.unmodifiableList(tags);"
caller:
  path: src/main/java/blog/Exporter.java
  text: |
    package blog;

    import java.util.*;

    public class Exporter {
        public String header(Post post) {
            List<String> names = post.tags();
            Collections.sort(names);
            return "tags: " + String.join(", ", names);
        }
    }
  fault: "List<String> names = post.tags();\n        Collections.sort(names);"
  twin:
    from: "names = post.tags();"
    to: "names = new ArrayList<>(post.tags());"
