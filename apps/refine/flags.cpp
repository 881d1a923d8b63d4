// Each flag is one statement, which binds it to its member of the `Job`.

#include "flags.hpp"

#include <algorithm>
#include <map>

#include "flag_types.hpp"

namespace tetrefine::app {
namespace {

constexpr int max_threads = 4096;

constexpr const char* footer = R"help(Formats, by extension in any letter case:
  meshes   .msh (Gmsh), .vtu and .vtk (VTK), .mesh and .meshb (Medit),
           .node and .ele (TetGen), .inp (Abaqus), .exo (Exodus II), .cgns,
           .xdmf, .su2; .pvtu and .frd (CalculiX) for reading only
  points   .csv, .txt, .xyz, .ply, .node, .npy, .vtp

An EXPR may use x, y, z, the fields, region, quality, edge, in("GROUP") and
distance("GROUP"); that of a mark also volume.

Examples:
  refine ground.msh --insert electrodes.csv --adapt -o out.vtu
  refine flow.vtu --error-of mach --vertices 2e6 -o next.vtu
  refine part.msh --size 2 --adapt --curved --order 2 -o fine.inp
  refine cloud.ply --delaunay -o hull.vtu
  refine part.vtu --mark-top error:0.1 -o next.vtu
  refine cube.vtu --size "0.01 + 0.2*abs(z - 0.5)" --adapt -o graded.vtu
  refine out.vtu                 check a mesh and print its statistics
  refine ground.msh -o out.vtu   convert it

Exit status: 0 done; 1 bad input or a failure, no mesh written; 2 wrong usage;
3 a valid mesh was written, but a target was not met.)help";

void add_reading_flags(CLI::App& app, Job& job) {
  add_file(app, "mesh", job.input, "The tetrahedral mesh to read or, with --delaunay, points")
      ->required();
  app.option_defaults()->group("Reading");
  app.add_flag("--linear", job.reading.linear, "Drop mid-edge nodes");
  app.add_flag("--tets-only", job.reading.tets_only,
               "Drop other cells, which are carried otherwise");
  app.add_flag("--mesh-only", job.reading.mesh_only,
               "Write a deck's mesh and sets without its other cards");
  add_text(app, "--region-field", "NAME", job.reading.region_field,
           "Take the regions from this cell field");
  add_file(app, "--fields-from", job.fields_from,
           "Take the fields of another mesh, or of a result");
  add_text(app, "--blend", "FIELD", job.blend,
           "Let a cell field that looks like materials be mixed\n"
           "across its borders; may repeat");
  add_text(app, "--extensive", "FIELD", job.reading.extensive,
           "Keep the field's sum, as for forces and masses; may repeat");
  app.add_flag("--weld", job.weld, "Merge coincident nodes first");
  add_points(app, "--periodic", "DX,DY,DZ", job.periodic,
             "Keep the sides matching that this shift brings together;\nmay repeat. Gmsh's "
             "$Periodic needs no option");
  add_text(app, "--freeze", "GROUP", job.freeze,
           "Let no step change these cells or triangles; may repeat");
  app.add_flag("--release-inserted", job.release_inserted,
               "Let the points of earlier runs move and go");
  add_columns(app, "--columns", job.point_reading.columns,
              "The columns of a table of points that hold x, y and z,\n"
              "by name or by number from 1");
}

void add_surface_flags(CLI::App& app, Job& job) {
  CurveOptions& curve = *job.curve;
  app.option_defaults()->group("Curved surfaces and second order");
  app.add_flag("--curved", curve.curved,
               "Take surfaces as samples of smooth ones: new vertices land\n"
               "on those, and remeshing may change their triangles");
  add_number(app, "--feature-angle", "A", curve.feature_angle, numbers::angle,
             "Keep edges sharp that bend by over A degrees (default: 40)")
      ->needs("--curved");
  add_number(app, "--tolerance", "D", curve.tolerance, numbers::positive,
             "Leave no larger gap between a triangle and the surface\n"
             "(default: 0.001 of the mesh's diagonal)");
  add_surfaces(app, "--surface", curve.surfaces,
               "That group's surface is where EXPR is 0; may repeat");
  add_text(app, "--cut", "EXPR", job.cut,
           "Make the place where EXPR is 0 an interface, in the groups\n"
           "cut, cut_inside and cut_outside; may repeat");
  add_choice(app, "--order", job.order, {{"1", 1}, {"2", 2}},
             "The order of the output (default: the input's)");
}

bool asks_to_curve(const Job& job) {
  if (job.curve->curved || !job.curve->surfaces.empty()) return true;
  if (job.curve->tolerance && job.cut.empty())
    throw InvalidJob("--tolerance requires --curved, --surface or --cut");
  return job.curve->tolerance.has_value();
}

void add_insertion_flags(CLI::App& app, Job& job) {
  app.option_defaults()->group("Inserting points");
  add_file(app, "--insert", job.insert, "Make every point of the file a vertex");
  add_text(app, "--insert-group", "NAME", job.insertion.group,
           "Put the points in this group of points")
      ->needs("--insert");
  app.add_flag("--delaunay", job.insertion.delaunay,
               "Insert by Delaunay cavities, which gives better cells;\n"
               "tetrahedralize an input that is a point file");
  add_number(app, "--snap", "D", job.insertion.snap_distance, numbers::length,
             "Move points within D of a surface onto it, and merge those\n"
             "within D of a vertex (default: 1e-6 of the cell's longest edge)");
  add_choice(app, "--outside", job.skip_outside, {{"error", false}, {"skip", true}},
             "Fail on points that cannot be inserted (default), or skip them")
      ->needs("--insert");
  add_file(app, "--point-map", job.point_map,
           "Write each point's vertex, status and other columns as CSV");
}

void add_refinement_flags(CLI::App& app, Job& job) {
  app.option_defaults()->group("Bisecting marked cells (each may repeat)");
  add_text(app, "--mark", "EXPR", job.mark, "Mark the cells where EXPR holds");
  add_shares(app, "--mark-top", job.mark_top, "Mark the fraction F with the largest values");
  add_shares(app, "--mark-bulk", job.mark_bulk,
             "Mark the fewest that hold the fraction F of the sum");

  app.option_defaults()->group("Refining");
  add_number(app, "--uniform", "N", job.uniform, numbers::level_count,
             "Split every cell into 8, N times");
  add_text(app, "--size", "EXPR", job.target.size, "Bisect until no edge is longer than EXPR")
      ->each([](const std::string& text) {
        if (to_number(text)) parse_number("--size", text, numbers::positive);
      });
  add_number(app, "--size-at-points", "H", job.target.size_at_points, numbers::positive,
             "The same for H + G * (distance to the inserted points)")
      ->needs("--insert");
  add_number(app, "--grade", "G", job.target.grade, numbers::not_negative,
             "How fast that size grows")
      ->needs("--size-at-points");
  add_number(app, "--max-volume", "V", job.target.max_volume, numbers::positive,
             "Bisect until no cell is larger");
  add_number(app, "--max-cells", "N", job.refinement.max_cells, numbers::cell_count,
             "Stop refining before the mesh outgrows N cells");
}

void add_adaptation_flags(CLI::App& app, Adaptation& adapt) {
  app.option_defaults()->group("Adapting");
  app.add_flag("--adapt")->description(
      "Remesh into good cells whose edges are about as long as the\n"
      "sizes ask for or, with none, as they are now");
  add_text(app, "--metric", "M", adapt.metric,
           "Adapt to a point field of 1, 6 or 9 components, or to\n"
           "six expressions as xx;yy;zz;xy;yz;xz");
  add_text(app, "--error-of", "FIELD", adapt.error_of,
           "Adapt so as to interpolate this point field best; may repeat");
  add_number(app, "--vertices", "N", adapt.vertices, numbers::cell_count,
             "With about N vertices (default: as many as now)")
      ->needs("--error-of");
  app.add_flag("--isotropic", adapt.isotropic, "With no stretched cells")->needs("--error-of");
  add_number(app, "--min-size", "H", adapt.bounds.min_size, numbers::positive,
             "Aim at no shorter edge than H");
  add_number(app, "--max-size", "H", adapt.bounds.max_size, numbers::positive,
             "Aim at no longer edge than H");
  add_number(app, "--gradation", "G", adapt.bounds.gradation, numbers::over_one,
             "Let lengths grow by the factor G at most from cell to cell");
}

bool asks_to_adapt(const CLI::App& app, const Adaptation& adapt) {
  if (app["--adapt"]->as<bool>() || adapt.metric || !adapt.error_of.empty()) return true;
  for (const std::string flag : {"--min-size", "--max-size", "--gradation"}) {
    if (app.count(flag) > 0) throw InvalidJob(flag + " requires --adapt, --metric or --error-of");
  }
  return false;
}

void add_remeshing_flags(CLI::App& app, Job& job) {
  app.option_defaults()->group("Coarsening and improving");
  app.add_flag("--coarsen")->description("Collapse edges under half as long as the size asks for");
  add_number(app, "--min-quality", "Q", job.coarsen->min_quality, numbers::quality,
             "No collapse takes the quality under Q")
      ->needs("--coarsen");
  app.add_flag("--improve")->description("Raise the worst cells' quality by flips and smoothing");
  add_number(app, "--quality", "Q", job.improve->quality, numbers::quality,
             "Work on the cells under Q")
      ->needs("--improve");
  add_text(app, "--pin", "EXPR", job.pins.where, "Keep the vertices where EXPR holds");
  add_text(app, "--pin-region", "N|NAME", job.pin_regions, "Keep this group's cells; may repeat");
  app.add_flag("--pin-surfaces", job.pins.surfaces, "Keep every surface triangle and line");
}

void add_writing_flags(CLI::App& app, Job& job) {
  app.option_defaults()->group("Writing");
  add_file(app, "-o,--output", job.outputs,
           "Write the mesh in the format of the extension; may repeat");
  app.add_flag("--renumber", job.renumber,
               "Order nodes and cells so that neighbours are near in memory");
  app.add_flag("--ascii", job.writing.ascii, "Write .msh, .vtu, .vtk and .xdmf as text");
  app.add_flag("--compress", job.writing.compress, "Compress .vtu files")->excludes("--ascii");
  add_choice(app, "--msh-version", job.msh_version,
             {{"2.2", io::GmshVersion::v2_2}, {"4.1", io::GmshVersion::v4_1}},
             "Gmsh's format (default: the input's, or else 4.1)");
  add_file(app, "--report", job.report, "Write the run's figures as JSON");

  app.option_defaults()->group("Looking in ParaView");
  app.add_flag("--diagnostics", job.diagnostics,
               "Add the cell arrays quality, parent and round, and\n"
               "the point arrays inserted and bucket_size; after\n"
               "adapting, also metric and metric_quality")
      ->needs("--output");
  add_file(app, "--rounds", job.rounds, "Write one time step a round, with those arrays", ".pvd");
  add_file(app, "--bad-cells", job.bad_cells, "If the mesh is refused, write the offending cells",
           ".vtu");
}

void add_running_flags(CLI::App& app, Job& job) {
  app.option_defaults()->group("Running");
  add_choice(app, "--backend", job.backend,
             {{"auto", std::nullopt}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}},
             "Where to run (default: auto, the faster for the job)");
  add_text(app, "--threads", "N", job.context.threads,
           "The CPU back end's threads (default: one a core)")
      ->check(CLI::Range(1, max_threads).description(""));
  add_choice(app, "--nomination", job.step.nomination,
             {{"priority", Nomination::priority}, {"race", Nomination::race}},
             "Settle conflicts by priority (default), which gives the\n"
             "same mesh on every run, or first come, first served");
}

/// A flag is its member's name with dashes, but for these.
std::string flag_of(std::string member) {
  const std::map<std::string, std::string> irregular{{"outputs", "-o"},
                                                     {"snap_distance", "--snap"},
                                                     {"surfaces", "--surface"},
                                                     {"skip_outside", "--outside skip"},
                                                     {"pins.where", "--pin"},
                                                     {"pins.surfaces", "--pin-surfaces"},
                                                     {"pin_regions", "--pin-region"}};
  if (irregular.contains(member)) return irregular.at(member);
  std::ranges::replace(member, '_', '-');
  return "--" + member;
}

}  // namespace

std::optional<Job> parse_flags(int argc, const char* const* argv) {
  CLI::App app("Refines a tetrahedral mesh on the GPU or the CPU.", "refine");
  app.set_version_flag("--version", std::string("refine ") + version(), "Print the version");
  app.footer(footer);
  app.get_formatter()->column_width(38);

  // The steps' options are there for flags to bind to, and go again unless they are asked for.
  Job job{.curve = CurveOptions{.curved = false},
          .adapt = Adaptation(),
          .coarsen = CoarsenOptions(),
          .improve = ImproveOptions()};
  add_reading_flags(app, job);
  add_surface_flags(app, job);
  add_insertion_flags(app, job);
  add_refinement_flags(app, job);
  add_adaptation_flags(app, *job.adapt);
  add_remeshing_flags(app, job);
  add_writing_flags(app, job);
  add_running_flags(app, job);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InvalidJob(error.what());
  }
  if (!asks_to_curve(job)) job.curve.reset();
  if (!asks_to_adapt(app, *job.adapt)) job.adapt.reset();
  if (!app["--coarsen"]->as<bool>()) job.coarsen.reset();
  if (!app["--improve"]->as<bool>()) job.improve.reset();
  return job;
}

std::string with_flags(const Message& message) {
  if (message.option().empty()) return message;
  return message.spelled(flag_of(message.option()));
}

std::string with_flags(const Error& error) {
  const auto* several = dynamic_cast<const MessageParts*>(&error);
  if (several == nullptr) return with_flags(error.message());
  std::string text;
  for (const Message& part : several->parts) text += with_flags(part);
  return text;
}

}  // namespace tetrefine::app
