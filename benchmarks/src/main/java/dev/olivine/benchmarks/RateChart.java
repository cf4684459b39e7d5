package dev.olivine.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws the rows of the tables of rates as bars: Olivine's rate over the faster peer's. */
final class RateChart {
    private static final Pattern SPREAD = Pattern.compile("([\\d.]+) \\(([\\d.]+)-([\\d.]+)\\)");
    private static final int LEFT = 260;
    private static final int TOP = 50;
    private static final int ROW_HEIGHT = 18;
    private static final int UNIT_WIDTH = 220;

    /** Longer bars end here. */
    private static final double MAX_RATIO = 2;

    /** The whiskers are Olivine's lowest and highest round. */
    private record ChartBar(String name, double ratio, double lowest, double highest) {}

    private RateChart() {}

    static String of(String markdown) throws IOException {
        List<ChartBar> bars = read(markdown);
        if (bars.isEmpty()) {
            throw new IOException("found no table with a column '" + ResultTable.RATIO + "'");
        }
        int bottom = TOP + bars.size() * ROW_HEIGHT;
        StringBuilder svg = new StringBuilder();
        append(
                svg,
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="10" y="20" font-size="14">Olivine's rate over the faster peer's: the median, and the lowest to highest round</text>
                """,
                x(MAX_RATIO) + 60,
                bottom + 10);
        for (int i = 0; i < bars.size(); i++) {
            draw(svg, bars.get(i), TOP + i * ROW_HEIGHT);
        }
        for (double ratio = 0.5; ratio <= MAX_RATIO; ratio += 0.5) {
            append(
                    svg,
                    """
                    <path d="M%d %dV%d" stroke="#000" opacity="%s"/><text x="%1$d" y="%d" text-anchor="middle">%.1fx</text>
                    """,
                    x(ratio),
                    TOP - 4,
                    bottom,
                    ratio == 1 ? "1" : "0.2",
                    TOP - 8,
                    ratio);
        }
        return svg.append("</svg>\n").toString();
    }

    private static void draw(StringBuilder svg, ChartBar bar, int y) {
        append(
                svg,
                """
                <text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%d" height="14" fill="%s"/>\
                <path d="M%d %dH%d" stroke="#000"/><text x="%d" y="%2$d">%.2f</text>
                """,
                LEFT - 6,
                y + 11,
                bar.name().replace("&", "&amp;").replace("<", "&lt;"),
                LEFT,
                y,
                x(bar.ratio()) - LEFT,
                bar.ratio() >= 1 ? "#9ab973" : "#e0b070",
                x(bar.lowest()),
                y + 7,
                x(bar.highest()),
                x(MAX_RATIO) + 10,
                bar.ratio());
    }

    private static List<ChartBar> read(String markdown) {
        List<ChartBar> bars = new ArrayList<>();
        boolean inRates = false;
        for (String line : markdown.lines().map(String::strip).toList()) {
            inRates = line.startsWith("|") && (inRates || line.contains(ResultTable.RATIO));
            String[] cells = line.split(" *\\| *", -1);
            Matcher olivine = SPREAD.matcher(inRates && cells.length > 4 ? cells[2] : "");
            if (olivine.matches()) {
                double ratio = Double.parseDouble(cells[cells.length - 2]);
                double scale = ratio / Double.parseDouble(olivine.group(1));
                bars.add(
                        new ChartBar(
                                cells[1],
                                ratio,
                                scale * Double.parseDouble(olivine.group(2)),
                                scale * Double.parseDouble(olivine.group(3))));
            }
        }
        return bars;
    }

    private static int x(double ratio) {
        return LEFT + (int) Math.round(Math.min(ratio, MAX_RATIO) * UNIT_WIDTH);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not in the JDK.
    private static void append(StringBuilder svg, String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values));
    }
}
