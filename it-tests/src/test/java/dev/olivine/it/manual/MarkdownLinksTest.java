package dev.olivine.it.manual;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Follows every relative link and anchor. Links to other sites are not fetched. */
class MarkdownLinksTest {
    private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    private static final Set<String> NOT_SOURCES =
            Set.of(".git", ".peers", "node_modules", "target");

    @Test
    void everyLinkInTheCheckoutLeadsSomewhere() throws IOException {
        assertThat(pagesUnder(CHECKOUT)).containsKey(CHECKOUT.resolve("README.md"));
        assertThat(brokenLinks(CHECKOUT)).as("links whose file or heading is missing").isEmpty();
    }

    @Test
    void missingFilesAndHeadingsAreFoundInAnyFolder(@TempDir Path root) throws IOException {
        Files.writeString(root.resolve("top.md"), "# The `save` rule, *again*\n# Twice\n# Twice\n");
        Files.writeString(
                Files.createDirectories(root.resolve("a/b")).resolve("deep.md"),
                """
                # Here
                [good](../../top.md#the-save-rule-again) [good](../../top.md#twice-1) [good](#here)
                [good](/top.md) [good](..) [good](https://example.org/#x) `[code](no.md)`
                [bad](top.md) [bad](../../top.md#twice-2) ![bad](no.svg) [bad](../../..) [bad][named]

                | Table |
                | --- |
                | [bad](#there) |

                [named]: gone.md
                """);
        assertThat(brokenLinks(root))
                .containsExactly(
                        "a/b/deep.md: top.md",
                        "a/b/deep.md: ../../top.md#twice-2",
                        "a/b/deep.md: no.svg",
                        "a/b/deep.md: ../../..",
                        "a/b/deep.md: gone.md",
                        "a/b/deep.md: #there");
    }

    private static List<String> brokenLinks(Path root) throws IOException {
        Map<Path, MarkdownPage> pages = pagesUnder(root);
        List<String> broken = new ArrayList<>();
        pages.forEach(
                (file, page) -> {
                    for (String destination : page.destinations()) {
                        if (!resolves(destination, file, root, pages)) {
                            broken.add(root.relativize(file) + ": " + destination);
                        }
                    }
                });
        return broken;
    }

    private static boolean resolves(
            String destination, Path from, Path root, Map<Path, MarkdownPage> pages) {
        URI link;
        try {
            link = new URI(destination);
        } catch (URISyntaxException malformed) {
            return false;
        }
        if (link.isAbsolute() || link.getAuthority() != null) {
            return true;
        }
        String path = link.getPath();
        Path base = path.startsWith("/") ? root : from.getParent();
        Path target = path.isEmpty() ? from : base.resolve("./" + path).normalize();
        MarkdownPage page = pages.get(target);
        if (page == null) {
            return target.startsWith(root) && Files.exists(target);
        }
        return link.getFragment() == null || page.anchors().contains(link.getFragment());
    }

    private static Map<Path, MarkdownPage> pagesUnder(Path root) throws IOException {
        Map<Path, MarkdownPage> pages = new TreeMap<>();
        Files.walkFileTree(
                root,
                new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(
                            Path folder, BasicFileAttributes attributes) {
                        return NOT_SOURCES.contains(
                                        root.relativize(folder).getFileName().toString())
                                ? FileVisitResult.SKIP_SUBTREE
                                : FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
                            throws IOException {
                        if (file.toString().endsWith(".md")) {
                            pages.put(file, MarkdownPage.parse(Files.readString(file)));
                        }
                        return FileVisitResult.CONTINUE;
                    }
                });
        return pages;
    }
}
