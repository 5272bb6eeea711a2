# One line for each export. `__init__.py` reads this list.
from . import csgraph as csgraph
from . import distributed as distributed
from . import linalg as linalg
from ._accelerate import accelerate as accelerate
from ._analyses.findings import Findings as Findings
from ._analyses.flow import flow_closure as flow_closure
from ._analyses.flow import flow_step as flow_step
from ._analyses.languages.grammar import Grammar as Grammar
from ._analyses.languages.grammar import read_grammar as read_grammar
from ._analyses.languages.reachability import language_reachability as language_reachability
from ._analyses.many_sources import bfs_batch as bfs_batch
from ._analyses.many_sources import depth_counts as depth_counts
from ._analyses.many_sources import reachability as reachability
from ._analyses.relations.order import condensation as condensation
from ._analyses.relations.order import topological_order as topological_order
from ._analyses.relations.relation import Relation as Relation
from ._analyses.relations.transitive import transitive_closure as transitive_closure
from ._analyses.traversal import bfs as bfs
from ._analyses.traversal import closure as closure
from ._analyses.witnesses import witness_paths as witness_paths
from ._auto.ledger import report as report
from ._backends.dispatch import available_backends as available_backends
from ._backends.dispatch import device_info as device_info
from ._backends.dispatch import register_backend as register_backend
from ._backends.dispatch import use_backend as use_backend
from ._base.errors import BackendUnavailableError as BackendUnavailableError
from ._base.stats import stats as stats
from ._engines.operations import Backend as Backend
from ._files import read_graph as read_graph
from ._model.bittensor import BitTensor as BitTensor
from ._model.graph import Graph as Graph
from ._model.operators import CsrOperator as CsrOperator
from ._model.operators import TransportOperator as TransportOperator

__version__: str
