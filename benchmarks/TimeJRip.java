import java.io.FileReader;
import weka.classifiers.Evaluation;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

/** For each pair of a training and a test file, prints JRip's accuracy, conditions and best build time. */
public class TimeJRip {
    public static void main(String[] files) throws Exception {
        for (int at = 0; at < files.length; at += 2) {
            Instances train = read(files[at]);
            JRip model = null;
            long best = Long.MAX_VALUE;
            for (int repeat = 0; repeat < 3; repeat++) {
                model = new JRip();
                long started = System.nanoTime();
                model.buildClassifier(train);
                best = Math.min(best, System.nanoTime() - started);
            }
            double conditions = 0;
            for (int rule = 0; rule < model.getRuleset().size(); rule++) {
                conditions += ((weka.classifiers.rules.Rule) model.getRuleset().elementAt(rule)).size();
            }
            Evaluation evaluation = new Evaluation(train);
            evaluation.evaluateModel(model, read(files[at + 1]));
            System.out.println(evaluation.pctCorrect() / 100 + " " + conditions + " " + best / 1e9);
        }
    }

    static Instances read(String file) throws Exception {
        try (FileReader reader = new FileReader(file)) {
            Instances rows = new Instances(reader);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }
}
