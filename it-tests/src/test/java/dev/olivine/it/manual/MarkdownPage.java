package dev.olivine.it.manual;

import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Where a page's links and images point, and the anchors that GitHub gives its headings. */
record MarkdownPage(List<String> destinations, Set<String> anchors) {
    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();

    static MarkdownPage parse(String markdown) {
        MarkdownPage page = new MarkdownPage(new ArrayList<>(), new HashSet<>());
        PARSER.parse(markdown)
                .accept(
                        new AbstractVisitor() {
                            @Override
                            public void visit(Link link) {
                                page.destinations.add(link.getDestination());
                                visitChildren(link);
                            }

                            @Override
                            public void visit(Image image) {
                                page.destinations.add(image.getDestination());
                            }

                            @Override
                            public void visit(Heading heading) {
                                page.addAnchor(textOf(heading));
                                visitChildren(heading);
                            }
                        });
        return page;
    }

    /** A title that is used again gets a number, from 1. */
    private void addAnchor(String title) {
        String anchor =
                title.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-');
        String unique = anchor;
        for (int repeats = 1; !anchors.add(unique); repeats++) {
            unique = anchor + "-" + repeats;
        }
    }

    private static String textOf(Heading heading) {
        StringBuilder title = new StringBuilder();
        heading.accept(
                new AbstractVisitor() {
                    @Override
                    public void visit(Text text) {
                        title.append(text.getLiteral());
                    }

                    @Override
                    public void visit(Code code) {
                        title.append(code.getLiteral());
                    }
                });
        return title.toString();
    }
}
