"""The self-tuning SVM.

From "Support Vector Machine-Based Fault Diagnosis under Data Imbalance with Application to High-Speed Train Electric
Traction Systems", Section 4. docs/self-tuning-svm.md says where this departs from the text, and why.
"""

from tractiondiag_core.learn.matrices import Floats
from tractiondiag_core.learn.svm.balance import balanced_machine
from tractiondiag_core.learn.svm.classifier import TunedSVC
from tractiondiag_core.learn.svm.information import informed_penalties
from tractiondiag_core.learn.svm.machine import Machine, Problem
from tractiondiag_core.learn.svm.tuning import Duel, even_odds_threshold
from tractiondiag_core.progress import Progress


class SelfTuningSVC(TunedSVC):
    """Gives each sample its own penalty, such that the rare class and the common one bear the same loss.

    `TunedSVC` lists the fitted attributes.
    """

    def _weights(self, problem: Problem) -> Floats:
        return problem.balanced_weights

    def _refined(self, problem: Problem, first: Machine) -> Machine:
        return balanced_machine(problem, informed_penalties(problem, first))

    def _threshold(self, duel: Duel, machine: Machine, progress: Progress) -> float:
        (scores,) = duel.held_out_scores([machine.penalties], self.n_jobs, progress)
        return even_odds_threshold(duel.problem.signs, scores)
