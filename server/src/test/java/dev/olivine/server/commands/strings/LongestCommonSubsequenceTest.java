package dev.olivine.server.commands.strings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.commands.strings.LongestCommonSubsequence.Run;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class LongestCommonSubsequenceTest {
    private final Random random = new Random(1);

    @Test
    void itMatchesTheLettersThatTheWholeTableWould() {
        for (int round = 0; round < 300; round++) {
            int letters = 1 << random.nextInt(9);
            byte[] a = text(letters);
            byte[] b = text(letters);
            LongestCommonSubsequence common =
                    new LongestCommonSubsequence(Bytes.of(a), Bytes.of(b));
            List<List<Integer>> pairs = new ArrayList<>();
            for (Run run : common.runs()) {
                for (int i = run.length() - 1; i >= 0; i--) {
                    pairs.add(List.of(run.aStart() + i, run.bStart() + i));
                }
            }
            assertThat(pairs).isEqualTo(pairsByTable(a, b)).hasSize(common.length());
        }
    }

    private byte[] text(int letters) {
        byte[] text = new byte[random.nextInt(random.nextBoolean() ? 10 : 200)];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) random.nextInt(letters);
        }
        return text;
    }

    private static List<List<Integer>> pairsByTable(byte[] a, byte[] b) {
        int[][] table = new int[a.length + 1][b.length + 1];
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b.length; j++) {
                table[i + 1][j + 1] =
                        a[i] == b[j] ? table[i][j] + 1 : Math.max(table[i][j + 1], table[i + 1][j]);
            }
        }
        List<List<Integer>> pairs = new ArrayList<>();
        for (int i = a.length, j = b.length; i > 0 && j > 0; ) {
            if (a[i - 1] == b[j - 1]) {
                pairs.add(List.of(--i, --j));
            } else if (table[i - 1][j] > table[i][j - 1]) {
                i--;
            } else {
                j--;
            }
        }
        return pairs;
    }
}
